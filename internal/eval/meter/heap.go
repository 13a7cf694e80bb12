package meter

import (
	"context"
	"runtime"
	"runtime/metrics"
	"sync"
)

// Go tells only how large the whole heap is, not whose values are in it. To know which
// program makes it grow, only one program at a time may go on once the heap has grown
// by more than heavy. An ordinary call ends before the heap is first measured, so it
// never waits and is never blamed.

const (
	// firstLook and nextLook are how much a program makes before each look at the heap.
	firstLook = 8 << 20
	nextLook  = 1 << 20
	heavy     = 32 << 20

	// liveBytes is the heap that the last collection kept, and allBytes includes garbage.
	liveBytes = "/gc/heap/live:bytes"
	allBytes  = "/memory/classes/heap/objects:bytes"
)

// turn is full while a heavy program runs.
var turn = make(chan struct{}, 1)

// A heapWatch follows the heap while one program runs.
type heapWatch struct {
	ctx context.Context
	// next is how much the program will have made at the next look.
	next float64
	// base is the size of the heap that its growth is measured from, or 0 before the first look.
	base float64
	// endTurn is set once the program has its turn.
	endTurn func()
}

// check reports whether a program that has made so much may take pending bytes more.
func (w *heapWatch) check(made, pending float64) error {
	if made < w.next {
		return nil
	}
	w.next = made + nextLook
	if pending > Limit {
		return errHoldsTooMuch
	}
	if w.endTurn == nil {
		live := max(read(liveBytes), 1)
		if w.base == 0 || live < w.base {
			w.base = live
		}
		if live-w.base+pending <= heavy {
			return nil
		}
		if err := w.takeTurn(); err != nil {
			return err
		}
	}
	// The margin keeps a program that is near the limit from forcing a collection at every look.
	if made < Limit/4 || read(allBytes)-w.base+pending <= Limit+Limit/4 {
		return nil
	}
	runtime.GC()
	if read(liveBytes)-w.base+pending > Limit {
		return errHoldsTooMuch
	}
	return nil
}

func (w *heapWatch) takeTurn() error {
	select {
	case turn <- struct{}{}:
	case <-w.ctx.Done():
		return w.ctx.Err()
	}
	// A program that hangs in a builtin must not keep the others waiting once its trial is over.
	release := sync.OnceFunc(func() { <-turn })
	stop := context.AfterFunc(w.ctx, release)
	w.endTurn = func() {
		stop()
		release()
	}
	w.base = read(liveBytes)
	return nil
}

func (w *heapWatch) close() {
	if w.endTurn != nil {
		// What this program held must be gone before the next one takes its base.
		runtime.GC()
		w.endTurn()
	}
}

func read(metric string) float64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}
