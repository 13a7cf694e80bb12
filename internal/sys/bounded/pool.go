package bounded

import (
	"context"
	"runtime"
	"sync"
)

// A pool keeps goroutines whose calls have returned. A trial makes dozens of short
// calls, and a new goroutine with its stack costs more than most of them.
type pool struct {
	mu     sync.Mutex
	idle   []chan job
	closed bool
}

// A job runs one call. If the call returns, the job calls free before it reports the outcome.
type job func(free func())

type poolKey struct{}

// WithPool returns a context under which [Call] reuses its goroutines, and a function that lets them go.
func WithPool(ctx context.Context) (_ context.Context, release func()) {
	p := new(pool)
	return context.WithValue(ctx, poolKey{}, p), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, jobs := range p.idle {
			close(jobs)
		}
		p.idle, p.closed = nil, true
	}
}

// start runs a job on another goroutine, without waiting for one to be free.
func start(ctx context.Context, j job) {
	p, ok := ctx.Value(poolKey{}).(*pool)
	if !ok {
		p = &pool{closed: true}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		p.idle[last] <- j
		p.idle = p.idle[:last]
	} else {
		go p.serve(j)
	}
}

func (p *pool) serve(j job) {
	growStack()
	jobs, kept := make(chan job, 1), false
	free := func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if kept = !p.closed; kept {
			p.idle = append(p.idle, jobs)
		}
	}
	for ; j != nil; j = <-jobs {
		kept = false
		if j(free); !kept {
			return
		}
	}
}

// growStack grows a new goroutine's stack while it is still cheap to copy. Without this,
// growing stacks deep inside each call took 5% of a run's CPU.
//
//go:noinline
func growStack() {
	var room [10 << 10]byte
	runtime.KeepAlive(&room)
}
