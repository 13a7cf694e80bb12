package testenv

import (
	"bufio"
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"time"
)

// Patience is how long a test waits for something that must happen. It only keeps a
// broken test from hanging, so it is long enough for a very busy machine.
const Patience = 3 * time.Minute

// Context returns a context that ends with the test, or when Patience has run out.
// A process that is started with it cannot keep the test waiting for ever.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	return ctx
}

// Until polls holds until it returns true, and fails the test when Patience has run out. The
// argument what is formatted only at that moment, so a fmt.Stringer can show the current state.
func Until(t testing.TB, what any, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %v", Patience, what)
		}
		time.Sleep(pause)
	}
}

// Receive returns the channel's next value, or the zero value once it is closed. It
// fails the test when Patience has run out.
func Receive[T any](t testing.TB, channel <-chan T) (received T) {
	t.Helper()
	select {
	case received = <-channel:
	case <-time.After(Patience):
		t.Fatalf("waited %v for a channel", Patience)
	}
	return received
}

// Line reads the first line of an output, without the space around it. It returns what
// came if the output ends sooner, and fails the test when Patience has run out.
func Line(t testing.TB, output io.Reader) string {
	t.Helper()
	return Await(t, func() string {
		line, _ := bufio.NewReader(output).ReadString('\n')
		return strings.TrimSpace(line)
	})
}

// Await calls a function that blocks, such as a process's Wait, and returns its result.
// It fails the test when Patience has run out.
func Await[T any](t testing.TB, wait func() T) T {
	t.Helper()
	result := make(chan T, 1)
	go func() { result <- wait() }()
	return Receive(t, result)
}

// Join waits for a group's goroutines, and fails the test when Patience has run out.
func Join(t testing.TB, group *sync.WaitGroup) {
	t.Helper()
	Await(t, func() bool { group.Wait(); return true })
}
