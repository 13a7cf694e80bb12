package desktop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/internal/worlds/desktop/lab"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const (
	restart    = "restart"
	insertTwin = "insert_twin"
	userInput  = "user_input"
)

// actsOf returns the acts that the app supports. A scenario that asks for any other is refused.
func actsOf(s *settings) []world.Tool {
	none := []byte(`{"type":"object","additionalProperties":false}`)
	acts := []world.Tool{
		{Name: restart, Description: "End the app and start it anew, as a new process with new windows.", Schema: none},
		{
			Name:        userInput,
			Description: "Move the mouse of a private desktop, and wait until it counts as still. With `ongoing`, keep moving it until the next user_input.",
			Schema:      []byte(`{"type":"object","additionalProperties":false,"properties":{"ongoing":{"type":"boolean"}}}`),
		},
	}
	if s.isLab() {
		acts = append(acts, world.Tool{Name: insertTwin, Description: "Have the lab add a second button like its target.", Schema: none})
	}
	return acts
}

// Act implements [world.World].
func (d *desktop) Act(ctx context.Context, act string, args value.Object) (any, error) {
	return d.enter(ctx, func(ctx context.Context) (_ any, err error) {
		switch act {
		case restart:
			d.app.Stop()
			err = d.launch(ctx)
		case insertTwin:
			_, err = d.app.oracle.Ask(ctx, lab.AskTwin)
		case userInput:
			err = d.makeInput(ctx, args.Bool("ongoing"))
		default:
			err = fmt.Errorf("there is no act %q", act)
		}
		return value.Object{}, err
	})
}

func (d *desktop) makeInput(ctx context.Context, ongoing bool) error {
	person, ok := d.session.(host.Nudger)
	if !ok {
		return errors.New("input is never made on the user's own desktop; give the scenario `display: private`")
	}
	d.stopInput()
	d.nudged = true
	if err := person.Nudge(ctx); err != nil {
		return err
	}
	if !ongoing {
		return d.awaitQuiet(ctx)
	}
	moving, stop := context.WithCancel(d.monitor.ctx)
	done := make(chan struct{})
	d.stopInput = func() {
		stop()
		<-done
	}
	go func() {
		defer close(done)
		for bounded.Sleep(moving, 20*time.Millisecond) == nil {
			// The monitor reports a display that fails.
			_ = person.Nudge(moving)
		}
	}()
	return nil
}
