package meter

import (
	"context"
	"runtime"
	"runtime/metrics"
	"sync"
)

// Go reports only the size of the whole heap, not which program allocated it. To know which
// one makes it grow, programs run one at a time once the heap has grown by more than heavy. An
// ordinary call ends before the heap is first measured, so it never waits and is never blamed.

const (
	// A program allocates firstCheck bytes before the heap is first measured, and checkInterval between measurements.
	firstCheck    = 8 << 20
	checkInterval = 1 << 20
	heavy         = 32 << 20

	// liveBytes is the heap that the last collection kept, and allBytes includes garbage.
	liveBytes = "/gc/heap/live:bytes"
	allBytes  = "/memory/classes/heap/objects:bytes"
)

// turn is a semaphore that lets only one program with heavy memory use run at a time.
var turn = make(chan struct{}, 1)

// A heapWatch follows the heap while one program runs.
type heapWatch struct {
	ctx context.Context
	// next is the total allocation at which the heap is measured again.
	next float64
	// base is the heap size from which growth is measured, or 0 before the first measurement.
	base float64
	// endTurn is set once the program has its turn.
	endTurn func()
}

// check returns an error if the program may not allocate pending more bytes. made is its total allocation so far.
func (w *heapWatch) check(made, pending float64) error {
	if made < w.next {
		return nil
	}
	w.next = made + checkInterval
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
	// The margin keeps a program that is near the limit from forcing a garbage collection at every check.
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
		// This program's memory must be freed before the next program measures its baseline.
		runtime.GC()
		w.endTurn()
	}
}

func read(metric string) float64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}
