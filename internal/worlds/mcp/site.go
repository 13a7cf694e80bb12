package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// maxOutput bounds what a command prints and what an observer fetches, in bytes.
const maxOutput = 16 << 20

// A site is what one trial has to itself, and the place where its programs run.
type site struct {
	folder *child.Folder
	// base holds the scratch folder, and beside it a home and a folder for
	// temporary files, which are so kept out of the state.
	base, scratch string
	unique, port  string
}

func newSite() (*site, error) {
	folder, err := child.NewFolder("world")
	if err != nil {
		return nil, err
	}
	base := folder.Path
	s := &site{folder: folder, base: base, scratch: filepath.Join(base, "scratch"), unique: "t" + strings.ToLower(rand.Text()[:15])}
	for _, name := range []string{"scratch", "home", "tmp"} {
		err = errors.Join(err, os.Mkdir(filepath.Join(base, name), 0o700))
	}
	if err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

// ports are those that trials hold. The system would hand one out again while
// its server is still starting.
var ports sync.Map

func (s *site) takePort() error {
	for s.port == "" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		if _, taken := ports.LoadOrStore(port, true); !taken {
			s.port = port
		}
	}
	return nil
}

func (s *site) remove() error {
	ports.Delete(s.port)
	return s.folder.Remove()
}

// fill returns a part as this trial runs it.
func (s *site) fill(p part) part {
	p.Object = rewrite(p.Object, strings.NewReplacer(scratchHole, s.scratch, uniqueHole, s.unique, portHole, s.port)).(value.Object)
	return p
}

// inward and outward carry values into the world and out of it. Agents and
// records know the scratch folder only as ${scratch}, so that all trials read alike.
func (s *site) inward(v any) any {
	return rewrite(v, strings.NewReplacer(scratchHole, s.scratch, uniqueHole, s.unique))
}

func (s *site) outward(v any) any {
	return rewrite(v, strings.NewReplacer(s.scratch, scratchHole, s.unique, uniqueHole))
}

// conceal is outward for an error.
func (s *site) conceal(err error) error {
	if _, missing := errors.AsType[*world.Unavailable](err); missing || err == nil {
		return err
	}
	if text := s.outward(err.Error()).(string); text != err.Error() {
		return errors.New(text)
	}
	return err
}

// rewrite replaces in keys too, since a result may be keyed by path.
func rewrite(v any, r *strings.Replacer) any {
	switch v := v.(type) {
	case string:
		return r.Replace(v)
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = rewrite(item, r)
		}
		return list
	case value.Object:
		var b value.Builder
		for key, item := range v.All() {
			b.Add(r.Replace(key), rewrite(item, r))
		}
		return b.Object()
	}
	return v
}

// path resolves a path that may be relative to the scratch folder.
func (s *site) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.scratch, name)
}

// start starts a part's command in the scratch folder, in a clean environment.
// A daemon that it leaves, such as a database, runs until the site is removed.
func (s *site) start(p part, pipes bool) (*child.Process, error) {
	return s.startWith(p, child.Spec{Pipes: pipes, Folder: s.folder})
}

func (s *site) startWith(p part, spec child.Spec) (*child.Process, error) {
	command := words(p.Get("command"))
	if filepath.Base(command[0]) != command[0] {
		command[0] = s.path(command[0])
	}
	env := child.CleanEnv(filepath.Join(s.base, "home"), filepath.Join(s.base, "tmp"))
	// A __pycache__ would be a change to an observed folder.
	env["PYTHONDONTWRITEBYTECODE"] = "1"
	for _, name := range []string{"PATH", "PATHEXT", "SYSTEMROOT"} {
		if text, ok := os.LookupEnv(name); ok {
			env[name] = text
		}
	}
	for name, v := range p.Object.Object("env").All() {
		env[name] = word(v)
	}
	spec.Command, spec.Dir = command, s.scratch
	for name, text := range env {
		spec.Env = append(spec.Env, name+"="+text)
	}
	process, err := child.Start(spec)
	// What is missing from the scratch folder is no lack of the machine's.
	if (errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)) && !strings.HasPrefix(command[0], s.scratch) {
		return nil, &world.Unavailable{Missing: command[0], Advice: p.label + " runs it; install it, or put its folder in PATH"}
	}
	return process, err
}

// run runs a part's command to its end, whatever its exit status, and leaves no daemon.
func (s *site) run(ctx context.Context, p part) (*child.Process, []byte, error) {
	process, err := s.startWith(p, child.Spec{Pipes: true})
	if err != nil {
		return nil, nil, err
	}
	defer process.Stop()
	defer context.AfterFunc(ctx, process.Stop)()
	process.Stdin.Close()
	output, err := readAll(process.Stdout)
	if err == nil {
		<-process.Done()
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return process, output, err
}

func readAll(from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxOutput+1))
	if len(content) > maxOutput {
		return nil, fmt.Errorf("it gave more than %d MiB", maxOutput>>20)
	}
	return content, err
}

// step carries out one step of the set-up or the tear-down.
func (s *site) step(ctx context.Context, p part) error {
	_, err := within(ctx, p, func(ctx context.Context) (any, error) {
		if p.kind == "sql" {
			return nil, s.database(p).execute(ctx, p.Text("sql"))
		}
		// Both outputs go to the tail, which is all that a failure quotes.
		process, err := s.start(p, false)
		if err != nil {
			return nil, err
		}
		defer process.Stop()
		defer context.AfterFunc(ctx, process.Stop)()
		if process.Wait() != nil {
			return nil, errors.New(process.Obituary())
		}
		return nil, ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("%s failed: %w", p.label, err)
	}
	return nil
}

// within gives f the part's time.
func within[T any](ctx context.Context, p part, f func(context.Context) (T, error)) (T, error) {
	late := fmt.Errorf("it took longer than its timeout of %s", p.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, p.timeout, late)
	defer cancel()
	result, err := f(ctx)
	if err != nil && ctx.Err() != nil && !errors.Is(err, context.Cause(ctx)) {
		err = context.Cause(ctx)
	}
	return result, err
}
