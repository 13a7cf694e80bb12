package main

import (
	"context"
	"fmt"
	"os"
	"syscall"

	"github.com/proctor/proctor/internal/worlds/desktop/macos"
)

// run becomes the AppKit lab, which so keeps this process's id and its pipes.
func run() error {
	path, err := macos.BuildLab(context.Background())
	if err != nil {
		return err
	}
	return fmt.Errorf("starting %s: %w", path, syscall.Exec(path, []string{path}, os.Environ()))
}
