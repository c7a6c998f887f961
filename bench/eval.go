//go:build linux

package main

import (
	"os"
	"os/exec"
)

func startUp(scratch string) []row {
	start := func() usage {
		cmd := exec.Command(harnessPath, "sandbox", "exec", "true")
		cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+scratch+"/empty") // so that the first start is a cold one
		return measure(cmd)
	}
	cold, warm, bare := start(), start(), harness("--version")
	return []row{
		alone("first start of a sandbox ever, s", cold.seconds), against("first start of a sandbox ever, MB; the ceiling", cold.megabytes, mostMegabytes, 1),
		alone("start of a sandbox, s", warm.seconds), alone("start of a sandbox, MB", warm.megabytes),
		alone("start of the program, ms", 1000*bare.seconds),
	}
}

const mostMegabytes = 500

func defaultTable(scratch string) []row {
	run := harness("eval", "--protocol", "385", "--out", scratch+"/default")
	return []row{alone("the default eval, s", run.seconds), alone("the default eval, MB", run.megabytes)}
}

func scaling(scratch string) []row {
	run := func(repeats string) usage {
		return harness("eval", "--suite", "builtin", "--protocol", "all", "--repeats", repeats, "--out", scratch+"/repeats"+repeats)
	}
	few, many := run("2"), run("20")
	return []row{
		against("17,360 trials, s; 11 times 1,736", many.seconds, 11*few.seconds, 1),
		against("17,360 trials, MB; 1.5 times 1,736", many.megabytes, 1.5*few.megabytes, 1),
		against("17,360 trials, MB; the ceiling", many.megabytes, mostMegabytes, 1),
	}
}
