package app

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"time"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/value"
)

// importTime limits how long importing the function may take. It is long because many trials may be
// compiling a framework at once.
const importTime = 90 * time.Second

// languages has, for each form that names a function, its runner and how the function is named.
var languages = map[string]struct {
	runner, example string
	target          *regexp.Regexp
}{
	"python": {"runner.py", "shop.agent:answer or src/agent.py:answer", regexp.MustCompile(`^(?:[\pL\w.-]+|[^$]+\.py):[\pL\w.]+$`)},
	"node":   {"runner.mjs", "./agent.mjs#answer", regexp.MustCompile(`^[^$]+#[\pL\w$.]+$`)},
}

func runnerCommand(given value.Object, form, venv string, found *problems) []string {
	language := languages[form]
	if !language.target.MatchString(given.Text(form)) {
		found.add(form, "name the function as in %s; a file's path starts from `dir`", language.example)
	}
	return append(interpreter(given, form, venv), runnersFolder+"/"+language.runner)
}

// A runner is the process in which a function runs. It has a socket for the messages and the
// replies, which leaves the standard streams to the function on every operating system.
type runner struct {
	process    *child.Process
	connection net.Conn
}

// startRunner returns once the function has been imported.
func (w *instance) startRunner(ctx context.Context) (*runner, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	token, program := rand.Text(), w.settings.program
	job := value.JSON([]any{value.From(listener.Addr().(*net.TCPAddr).Port), token, w.settings.target})
	program.Object = program.With("env", program.Object.Object("env").With("PROCTOR_RUNNER", job))
	process, err := w.Start(program, "", child.Spec{})
	if err != nil {
		return nil, err
	}
	go func() {
		<-process.Done()
		listener.Close()
	}()
	connection, err := site.Within(ctx, program, func(ctx context.Context) (net.Conn, error) {
		defer context.AfterFunc(ctx, process.Stop)()
		connection, err := accept(listener, token)
		if err != nil {
			process.Stop()
			err = errors.New(process.ExitReport())
		}
		return connection, err
	})
	if err != nil {
		return nil, w.AbbreviateError(fmt.Errorf("%s could not be loaded: %w", w.settings.target, err))
	}
	return &runner{process, connection}, nil
}

// accept waits for the connection that begins with the token, since anybody on the machine can connect.
func accept(listener net.Listener, token string) (net.Conn, error) {
	for {
		connection, err := listener.Accept()
		if err != nil {
			return nil, err
		}
		first := make([]byte, len(token))
		_ = connection.SetDeadline(time.Now().Add(10 * time.Second))
		if _, err := io.ReadFull(connection, first); err == nil && string(first) == token {
			return connection, connection.SetDeadline(time.Time{})
		}
		connection.Close()
	}
}

// callFunction runs one turn in the runner. A cancelled turn stops the runner, so the next turn of
// a chat starts a new one.
func (w *instance) callFunction(ctx context.Context, message string) (reply string, err error) {
	r := w.function
	if r == nil {
		if r, err = w.startRunner(ctx); err != nil {
			return "", err
		}
	}
	keep := context.AfterFunc(ctx, r.stop)
	limited := &io.LimitedReader{R: r.connection, N: maxReply}
	if err = json.NewEncoder(r.connection).Encode(message); err == nil {
		err = json.NewDecoder(limited).Decode(&reply)
	}
	if w.function = r; keep() && err == nil {
		return reply, nil
	}
	w.function = nil
	r.stop()
	if limited.N == 0 {
		return "", errReplyTooLong
	}
	return "", &agent.Crash{Reason: r.process.ExitReport()}
}

func (r *runner) stop() {
	r.process.Stop()
	r.connection.Close()
}
