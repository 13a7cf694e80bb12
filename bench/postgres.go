//go:build linux

package main

import (
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/sys/child"
)

// postgres is a server with its default settings, fsync included. It listens
// only on a socket in its folder, and ends when that folder is removed.
type postgres struct {
	*child.Folder
	bin string
}

func findPostgres() (bin string, err error) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if found == nil {
		return "", errors.New("PostgreSQL is missing: run scripts/postgres-packages, or leave the workers row out")
	}
	return filepath.Dir(found[0]), nil
}

// start creates and starts the server. The caller must remove the folder, even if start fails.
func (p *postgres) start() (err error) {
	if p.bin, err = findPostgres(); err != nil {
		return err
	}
	// The server may run as another user, who cannot enter the benchmark's own folder.
	if p.Folder, err = child.NewFolder("pg"); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if _, err := output(exec.Command("chown", "postgres:", p.Path)); err != nil {
			return err
		}
	}
	if err := p.run("initdb", "--username=proctor", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8"); err != nil {
		return err
	}
	if err := p.run("pg_ctl", "start", "--wait", "--log=log", "--options=-c listen_addresses= -k '"+p.Path+"'"); err != nil {
		log, _ := os.ReadFile(filepath.Join(p.Path, "log")) // the error is worth reporting without it
		return errors.Join(err, errors.New(string(log)))
	}
	return nil
}

func (p *postgres) run(program string, args ...string) error {
	words := append([]string{filepath.Join(p.bin, program)}, args...)
	if os.Geteuid() == 0 {
		// PostgreSQL refuses to run as root.
		words = slices.Concat(strings.Fields("setpriv --reuid=postgres --regid=postgres --clear-groups"), words)
	}
	env := []string{"LC_ALL=C", "PGDATA=data", "PGHOST=" + p.Path, "PGUSER=proctor"}
	process, err := child.Start(child.Spec{Command: words, Env: env, Dir: p.Path, Folder: p.Folder})
	if err == nil && process.Wait() != nil {
		return errors.New(process.ExitReport())
	}
	return err
}

// create makes a database and returns its address.
func (p *postgres) create(name string) (string, error) {
	return "postgres://proctor@/" + name + "?host=" + url.QueryEscape(p.Path), p.run("createdb", name)
}
