package atspi

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/proctor/proctor/internal/worlds/desktop/bus"
	"github.com/proctor/proctor/internal/worlds/desktop/driver"
)

const (
	// inFlight bounds the objects that are read at once. Waiting for each reply
	// in turn is what makes a plain walk slow.
	inFlight = 64
	// maxNodes bounds a walk, layout and hidden rows included.
	maxNodes = 20 * driver.MaxElements
)

// A walk reads a tree. It gets what it can from the app's cache in one call, and reads the rest
// object by object. The cache lags behind insertions and lacks table cells, so the list of children
// always comes from the app.
type walk struct {
	*app
	enter  func(*node) bool
	cached map[ref]*node
	slots  chan struct{}
	group  sync.WaitGroup
	fail   context.CancelCauseFunc
	cut    atomic.Bool

	mu   sync.Mutex
	seen map[ref]bool
}

// walk returns the tree of the objects from top down that enter accepts, or nil if it rejects top.
// cut is true if a part of the tree had to be left out.
func (a *app) walk(ctx context.Context, top ref, enter func(*node) bool) (root *node, cut bool, err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	w := &walk{app: a, enter: enter, cached: a.cache(ctx), slots: make(chan struct{}, inFlight), fail: fail, seen: map[ref]bool{top: true}}
	w.visit(ctx, top, nil, 0, &root)
	w.group.Wait()
	if err := context.Cause(ctx); err != nil || root == nil {
		return nil, false, err
	}
	root.compact()
	return root, w.cut.Load(), nil
}

// cache returns what the app knows of its objects, as of now. Only ATK's cache
// is used: GTK 4's gives wrong counts of children.
func (a *app) cache(ctx context.Context) map[ref]*node {
	var items []struct {
		Self, App, Parent ref
		Index, ChildCount int32
		Interfaces        []string
		Name              string
		Role              uint32
		Description       string
		States            []uint32
	}
	if a.direct == nil || a.call(ctx, ref{a.root.Bus, "/org/a11y/atspi/cache"}, "Cache.GetItems").Store(&items) != nil {
		return nil
	}
	nodes := make(map[ref]*node, len(items))
	for _, item := range items {
		nodes[item.Self] = &node{ref: item.Self, role: item.Role, name: item.Name, states: item.States, interfaces: item.Interfaces, childCount: item.ChildCount}
	}
	return nodes
}

// visit reads an object and stores its node in place, unless enter rejects it.
func (w *walk) visit(ctx context.Context, r ref, parent *node, index int, place **node) {
	n, cached := w.cached[r]
	if !cached {
		n = &node{ref: r}
	}
	n.parent, n.index = parent, int32(index)
	if parent != nil {
		n.depth = parent.depth + 1
	}
	w.slots <- struct{}{}
	defer func() { <-w.slots }()
	var err error
	if !cached {
		err = w.identify(ctx, n)
	}
	if err == nil && w.enter(n) {
		if err = w.descend(ctx, n); err == nil {
			err = w.detail(ctx, n)
		}
		if err == nil {
			*place = n
		}
	}
	switch fault := bus.Fault(err); {
	case err == nil, fault == "UnknownObject":
		// An object that was destroyed during the walk is left out.
	case fault != "" && !gone(err) && parent != nil:
		w.cut.Store(true)
	default:
		w.fail(err)
	}
}

func (w *walk) descend(ctx context.Context, n *node) error {
	if n.childCount == 0 {
		return nil
	}
	var refs []ref
	if n.childCount <= maxNodes {
		if err := w.call(ctx, n.ref, "Accessible.GetChildren").Store(&refs); err != nil || len(refs) == 0 {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if refs == nil || n.depth == driver.MaxDepth || len(w.seen)+len(refs) > maxNodes {
		w.cut.Store(true)
		return nil
	}
	n.children = make([]*node, len(refs))
	for i, r := range refs {
		if !w.seen[r] && r.Path != "/org/a11y/atspi/null" {
			w.seen[r] = true
			w.group.Go(func() { w.visit(ctx, r, n, i, &n.children[i]) })
		}
	}
	return nil
}

// compact removes the nil entries of the objects that were left out.
func (n *node) compact() {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child == nil })
	for _, child := range n.children {
		child.compact()
	}
}
