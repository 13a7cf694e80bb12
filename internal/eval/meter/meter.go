// Package meter bounds the memory of Starlark code. The interpreter counts steps but not bytes, and
// "x" * 1000000000 is one step. [Rewrite] therefore puts a call of [Builtin] around each operation
// that can allocate a lot, and the thread's [Meter] estimates the allocation before it happens.
package meter

import (
	"context"
	"fmt"
)

// Limit is the memory, in bytes, that one evaluation or one call may take.
const Limit = 256 << 20

var (
	errMadeTooMuch  = fmt.Errorf("the expression would make more than %d MiB of text and lists", Limit>>20)
	errHoldsTooMuch = fmt.Errorf("it needs more than %d MiB of memory; look for a text or a list that keeps growing", Limit>>20)
)

// A Meter estimates what one thread allocates, and is kept in that thread under [Name].
//
// The zero Meter adds up all allocations, whether or not they are still in use. That suits
// an expression, whose result must not depend on anything else in the process.
type Meter struct {
	// made is the number of bytes allocated. It is a float, since a product of two lengths may overflow an int.
	made float64
	// heap, if set, is asked how much of what was made is still in use.
	heap *heapWatch
}

// ForProgram returns a Meter that counts only what is still in use, because a
// program with a loop may well make and drop far more than the limit. Call Close
// when the program has ended.
func ForProgram(ctx context.Context) *Meter {
	return &Meter{heap: &heapWatch{ctx: ctx, next: firstCheck}}
}

// Close ends a Meter that [ForProgram] made.
func (m *Meter) Close() { m.heap.close() }

// Steps counts the small values that n steps of a program may have made.
func (m *Meter) Steps(n int) error { return m.copied(float64(n) * stepSize) }

// reserve counts a value that is about to be made.
func (m *Meter) reserve(size float64) error {
	m.made += max(size, 0)
	switch {
	case m.heap != nil:
		return m.heap.check(m.made, size)
	case m.made > Limit:
		return errMadeTooMuch
	}
	return nil
}

// copied counts a value that has been made, and is not much larger than those
// that it was made from.
func (m *Meter) copied(size float64) error {
	if m.heap == nil {
		// An expression drops most of its copies at once, as in `id in orders.keys()`.
		size /= 4
	}
	m.made += size
	return m.reserve(0)
}

// fits refuses a value that would be too large by itself.
func (m *Meter) fits(size float64) error {
	switch {
	case m.heap != nil:
		return m.reserve(size)
	case size > Limit:
		return errMadeTooMuch
	}
	return nil
}
