package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"skillslate/results/record"
)

const (
	autoShard = "auto"
	// shardCount names the variable for the number of shards, where the scheduler does not tell it.
	shardCount = "SHARD_COUNT"
)

func parseShard(text string, tasks int) (shard record.Shard, err error) {
	index, count, _ := strings.Cut(text, "/")
	if shard.Index, err = strconv.Atoi(index); err == nil {
		shard.Count, err = strconv.Atoi(count)
	}
	switch {
	case err != nil || shard.Index < 0 || shard.Index >= shard.Count:
		return shard, fmt.Errorf("--shard %q: use I/N, with I from 0 to N-1, or %s", text, autoShard)
	case shard.Index >= tasks:
		return shard, fmt.Errorf("nothing to run: there are only %d tasks, so shard %s has none", tasks, shard)
	}
	return shard, nil
}

// resolveShard replaces --shard auto by the scheduler's shard, and --out by that shard's own folder within it.
func (f *evalFlags) resolveShard() error {
	if f.shard != autoShard {
		return nil
	}
	shard, err := scheduledShard()
	switch {
	case err != nil:
		return fmt.Errorf("--shard auto: %w", err)
	case f.out == "":
		return errors.New("--shard auto needs --out: one folder for all the shards, in which a restarted one finds its trials")
	}
	f.shard, f.out = shard.String(), filepath.Join(f.out, fmt.Sprintf("shard-%d-of-%d", shard.Index, shard.Count))
	return nil
}

func scheduledShard() (shard record.Shard, err error) {
	number := func(variable string) int {
		n, bad := strconv.Atoi(os.Getenv(variable))
		if bad != nil && err == nil {
			err = fmt.Errorf("%s is %q, and not a number", variable, os.Getenv(variable))
		}
		return n
	}
	const slurmIndex, kubernetesIndex = "SLURM_ARRAY_TASK_ID", "JOB_COMPLETION_INDEX"
	index := slurmIndex
	if os.Getenv(index) == "" {
		index = kubernetesIndex
	}
	switch {
	case os.Getenv(index) == "":
		return shard, fmt.Errorf("this is neither a Slurm array (%s) nor a Kubernetes Indexed Job (%s)", slurmIndex, kubernetesIndex)
	case os.Getenv(shardCount) != "":
		shard = record.Shard{Index: number(index), Count: number(shardCount)}
	case index == kubernetesIndex:
		return shard, fmt.Errorf("a pod is not told how many shards there are; set %s to the Job's completions", shardCount)
	default:
		first, last := number("SLURM_ARRAY_TASK_MIN"), number("SLURM_ARRAY_TASK_MAX")
		shard = record.Shard{Index: number(index) - first, Count: number("SLURM_ARRAY_TASK_COUNT")}
		if whole := first == 0 || first == 1 && last > 1; err == nil && (!whole || last-first+1 != shard.Count) {
			err = fmt.Errorf("the array is neither 0 to N-1 nor 1 to N; to run only some shards, number them from 0 and set %s to N", shardCount)
		}
	}
	if err == nil && (shard.Index < 0 || shard.Index >= shard.Count) {
		err = fmt.Errorf("%s is %s, and %d shards are numbered from 0 to %d", index, os.Getenv(index), shard.Count, shard.Count-1)
	}
	return shard, err
}
