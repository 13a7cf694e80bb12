package cli

import (
	"context"
	"fmt"

	"github.com/proctor/proctor/internal/report/telemetry"
	"github.com/proctor/proctor/internal/run"
)

// A tracer sends trials to a collector, if the environment names one. Whatever
// goes wrong with that is a remark, and no failure.
type tracer struct {
	*telemetry.Exporter
	app *App
}

func (a *App) spans(ctx context.Context, agents ...run.Agent) tracer {
	e, err := telemetry.New(ctx, a.Getenv, agents...)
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
