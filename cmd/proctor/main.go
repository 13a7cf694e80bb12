// Proctor tests agents that act.
package main

import (
	"os"

	"github.com/proctor/proctor/internal/cli"
)

func main() { os.Exit(cli.Main()) }
