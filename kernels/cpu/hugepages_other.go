//go:build !linux

package cpu

// adviseHugePages does nothing where a mapping cannot ask for them.
func adviseHugePages([]byte) {}
