#!/usr/bin/env bash
# Runs one evaluation as an array of shards. Its arguments are those of `harness eval`, and must have --out:
#
#   sbatch deploy/slurm.sbatch --protocol 385 --policy openai:MODEL --base-url URL --out runs/qwen
#   harness report runs/qwen
#
# Options given to sbatch replace those below. $HARNESS names the program, if it is not on the PATH.
#SBATCH --job-name=skillslate
#SBATCH --array=0-7
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

# From Slurm 22.05, srun does not inherit --cpus-per-task.
srun --ntasks=1 --cpus-per-task="$SLURM_CPUS_PER_TASK" "${HARNESS:-harness}" eval --shard auto "$@"
status=$?

# A shard that a signal killed goes back in the queue, and resumes. One that stopped itself, as on a spent budget, does not.
if ((status > 128 && ${SLURM_RESTART_COUNT:-0} < 3)); then
	scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
