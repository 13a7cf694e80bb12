//go:build linux

package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A setup holds everything that needs the network or the compiler, so it is prepared before measuring.
type setup struct {
	// Dir holds the binaries and the working folders.
	Dir string
	// Peers maps each peer's name to the folder where it is installed.
	Peers map[string]string
}

// prepare builds Proctor and the floor into dir, and installs the peers of the
// chosen rows unless they are in the cache.
func prepare(ctx context.Context, o options, dir string, progress *log.Logger) (setup, error) {
	s := setup{Dir: dir, Peers: map[string]string{}}
	root, err := output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}"))
	if err != nil {
		return s, err
	}
	root = strings.TrimSpace(root)
	for _, r := range o.rows {
		if r.name == "workers" {
			if _, err := findPostgres(); err != nil {
				return s, err
			}
		}
		for _, peer := range r.peers {
			if !o.peers || s.Peers[peer] != "" {
				continue
			}
			install := exec.CommandContext(ctx, filepath.Join(root, "scripts", "bench-peers"), peer)
			install.Stderr = os.Stderr
			folder, err := output(install)
			if err != nil {
				return s, err
			}
			s.Peers[peer] = strings.TrimSpace(folder)
		}
	}
	progress.Print("building")
	// As for a release: no cgo, and no race detector even if GOFLAGS asks for it.
	build := exec.CommandContext(ctx, "go", "build", "-race=false", "-o", dir, "./cmd/proctor", "./bench/floor", "./bench/meter", "./bench/program")
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	_, err = output(build)
	return s, err
}
