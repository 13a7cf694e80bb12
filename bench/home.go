//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

const (
	// Every contender sends a key. It is long enough that Proctor has to redact it.
	keyVariable, key = "BENCH_API_KEY", "bench-0123456789abcdefghijklmnopqrstuvwxyz"
	logName          = "output.log"
)

// A home is a folder in which programs run, with a clean environment.
type home struct {
	ctx context.Context
	dir string
	env []string
}

func (b *bench) newHome(env ...string) (home, error) {
	dir, err := os.MkdirTemp(b.dir, "home")
	return home{b.ctx, dir, append([]string{"HOME=" + dir, "TMPDIR=" + dir, "PATH=/usr/bin:/bin", "LANG=C.UTF-8", keyVariable + "=" + key}, env...)}, err
}

func (h home) remove() { os.RemoveAll(h.dir) }

func (h home) write(name, text string) error {
	return os.WriteFile(filepath.Join(h.dir, name), []byte(text), 0o600)
}

func (h home) command(words ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = h.dir, h.env, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func (h home) output(words ...string) (string, error) { return output(h.command(words...)) }

func output(cmd *exec.Cmd) (string, error) {
	text, err := cmd.Output()
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Output does not wrap it
		err = fmt.Errorf("%s: %w\n%s", cmd, err, tail(exit.Stderr))
	}
	return string(text), err
}

// log runs a command with its output added to a file, as a CI job has it.
func (h home) log(words ...string) error {
	file, err := os.OpenFile(filepath.Join(h.dir, logName), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	cmd := h.command(words...)
	cmd.Stdout, cmd.Stderr = file, file
	if err := cmd.Run(); err != nil {
		text, _ := os.ReadFile(file.Name()) // the exit status is worth reporting without it
		return fmt.Errorf("%w\n%s", err, tail(text))
	}
	return nil
}

func tail(text []byte) []byte { return text[max(len(text)-2000, 0):] }
