//go:build !unix

package credit

import "os/exec"

// killChildrenToo can do nothing where there are no process groups.
func killChildrenToo(*exec.Cmd) {}
