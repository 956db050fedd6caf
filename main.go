// Command streamadvisor tells the owner of a Flink job how large it should be, and why.
package main

import (
	"os"

	"github.com/streamadvisor/streamadvisor/internal/cli"
)

func main() { os.Exit(cli.Main()) }
