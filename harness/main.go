// Harness measures whether an agent picks the right skill and finishes its task.
package main

import (
	"os"

	"skillslate/harness/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
