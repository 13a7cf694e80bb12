package cli

import (
	"context"
	"fmt"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/report/telemetry"
)

// A tracer sends trials to a collector, if the environment names one. Whatever
// goes wrong with that is a remark, and no failure.
type tracer struct {
	*telemetry.Exporter
	app *App
}

func (a *App) spans(ctx context.Context, tested ...agents.Agent) tracer {
	e, err := telemetry.New(ctx, a.Getenv, tested...)
	if err != nil {
		a.complain(fmt.Errorf("no spans are sent: %w", err))
	}
	return tracer{e, a}
}

func (t tracer) Close() {
	if err := t.Exporter.Close(); err != nil {
		t.app.complain(err)
	}
}
