package app

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/sys/child"
)

// maxReply bounds a program's reply, in bytes.
const maxReply = 16 << 20

var errReplyTooLong = &agent.Crash{Reason: fmt.Sprintf("the program's reply is longer than %d MiB", maxReply>>20)}

// runCommand runs one turn in a new process.
func (w *instance) runCommand(ctx context.Context, message string) (string, error) {
	process, err := w.Start(w.settings.program, message, child.Spec{Pipes: true})
	if err != nil {
		return "", err
	}
	defer process.Stop()
	defer context.AfterFunc(ctx, process.Stop)()
	go func() {
		defer process.Stdin.Close()
		if !holdsMessage(w.settings.program.Get("command")) {
			_, _ = io.WriteString(process.Stdin, message+"\n") // A program that exits without reading it is judged on what it did.
		}
	}()
	reply, err := readReply(process.Stdout)
	if err != nil {
		return "", err
	}
	if process.Wait() != nil {
		return "", &agent.Crash{Reason: process.ExitReport()}
	}
	return strings.TrimRight(reply, "\r\n"), ctx.Err()
}

func readReply(from io.Reader) (string, error) {
	reply, err := io.ReadAll(io.LimitReader(from, maxReply+1))
	if len(reply) > maxReply {
		return "", errReplyTooLong
	}
	return strings.ToValidUTF8(string(reply), "\uFFFD"), err
}
