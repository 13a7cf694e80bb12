package testenv

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// PostgresPassword is the password in every URL that a PostgresServer returns.
const PostgresPassword = "canary-of-the-store"

// A PostgresServer is a real server for one test and its subtests. It listens on a socket in
// its own folder, so that its address stays the same after a restart.
type PostgresServer struct {
	t         testing.TB
	bin, dir  string
	server    *exec.Cmd
	ended     chan struct{}
	databases atomic.Int32
}

// Postgres starts a server that ends with the test.
func Postgres(t testing.TB) *PostgresServer {
	t.Helper()
	SkipIfShort(t, "it needs PostgreSQL")
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if found == nil {
		Missing(t, "PostgreSQL", "run scripts/postgres-packages")
	}
	// The path of t.TempDir is too long for a socket, and closed to another user.
	dir, err := os.MkdirTemp("", "pg")
	if err != nil {
		t.Fatal(err)
	}
	p := &PostgresServer{t: t, bin: filepath.Dir(found[0]), dir: dir}
	t.Cleanup(func() {
		p.Crash()
		os.RemoveAll(dir)
	})
	if err := os.WriteFile(filepath.Join(dir, "password"), []byte(PostgresPassword), 0o600); err != nil {
		t.Fatal(err)
	}
	if os.Geteuid() == 0 {
		finish(t, exec.Command("chown", "-R", "postgres:", dir))
	}
	finish(t, p.command("initdb", "--pgdata=data", "--username=proctor", "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "--no-locale", "--encoding=UTF8"))
	p.Start(t)
	return p
}

func finish(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
}

func (p *PostgresServer) command(program string, args ...string) *exec.Cmd {
	words := append([]string{filepath.Join(p.bin, program)}, args...)
	if os.Geteuid() == 0 {
		// PostgreSQL refuses to run as root.
		words = slices.Concat(strings.Fields("setpriv --reuid=postgres --regid=postgres --clear-groups --pdeathsig=QUIT"), words)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = p.dir, []string{"LC_ALL=C", "PGHOST=" + p.dir, "PGUSER=proctor", "PGPASSWORD=" + PostgresPassword}
	return cmd
}

// Start starts the server again after a Crash, and waits until it answers.
func (p *PostgresServer) Start(t testing.TB) {
	t.Helper()
	var log strings.Builder
	server, ended := p.command("postgres", "-D", "data", "-k", p.dir, "-c", "listen_addresses=", "-c", "fsync=off", "-c", "shared_buffers=16MB"), make(chan struct{})
	server.Stderr = &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	p.server, p.ended = server, ended
	go func() {
		defer close(ended)
		_ = server.Wait() // it only ever ends by a signal
	}()
	Until(t, "PostgreSQL to be ready", func() bool {
		select {
		case <-ended:
			t.Fatalf("PostgreSQL did not start:\n%s", &log)
		default:
		}
		return p.command("pg_isready", "--dbname=postgres").Run() == nil
	})
}

// Crash ends the server with no checkpoint, so that the next start must recover.
func (p *PostgresServer) Crash() {
	if p.server != nil {
		_ = p.server.Process.Signal(syscall.SIGQUIT) // it may have ended already
		Receive(p.t, p.ended)
		p.server = nil
	}
}

// URL makes an empty database and returns its address.
func (p *PostgresServer) URL(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("store%d", p.databases.Add(1))
	finish(t, p.command("createdb", name))
	return fmt.Sprintf("postgres://proctor:%s@/%s?host=%s", PostgresPassword, name, url.QueryEscape(p.dir))
}
