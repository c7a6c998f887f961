# shellcheck shell=bash
# Starts a Slurm of one node and exports its SLURM_CONF. Installs the validator that has Kubernetes' schemas.

apt_install slurmctld slurmd slurm-client munge
export KUBERNETES_VALIDATE=$tools/python/bin/kubernetes-validate
[ -x "$KUBERNETES_VALIDATE" ] || "$tools/python/bin/pip" install -q --no-compile kubernetes-validate==1.37.0

slurm_run=$(mktemp -d)
chmod 755 "$slurm_run" # munged insists that all can reach its socket
export SLURM_CONF=$slurm_run/slurm.conf
# The node claims room for all eight shards, and the scheduler and a requeued job wait as little as they can.
cat >"$SLURM_CONF" <<EOF
ClusterName=ci
SlurmctldHost=localhost
SlurmctldPort=18090
SlurmdPort=18091
AuthInfo=socket=$slurm_run/munge.sock,cred_expire=5
StateSaveLocation=$slurm_run/state
SlurmdSpoolDir=$slurm_run/spool
SlurmctldPidFile=$slurm_run/slurmctld.pid
SlurmdPidFile=$slurm_run/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost CPUs=16 RealMemory=32768
PartitionName=all Nodes=ALL Default=YES
EOF

mungekey --create --keyfile "$slurm_run/munge.key"
munged --key-file "$slurm_run/munge.key" --socket "$slurm_run/munge.sock" --pid-file "$slurm_run/munge.pid" \
	--seed-file "$slurm_run/munge.seed" --log-file "$logs/munge"
slurmctld -D >"$logs/slurmctld" 2>&1 &
slurm_daemons=$!
slurmd -D -N localhost >"$logs/slurmd" 2>&1 &
slurm_daemons+=" $!"
at_exit "kill $slurm_daemons; wait $slurm_daemons; munged --stop --socket $slurm_run/munge.sock; rm -rf $slurm_run"
