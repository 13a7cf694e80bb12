package cli

import (
	"context"
	"fmt"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/report/telemetry"
)

// A tracer sends trials to an OpenTelemetry collector, if the environment names one. Its
// errors are printed, but do not fail the command.
type tracer struct {
	*telemetry.Exporter
	app *App
}

func (a *App) spans(ctx context.Context, tested ...agents.Agent) tracer {
	e, err := telemetry.New(ctx, a.Getenv, tested...)
	if err != nil {
		a.printError(fmt.Errorf("no spans are sent: %w", err))
	}
	return tracer{e, a}
}

func (t tracer) Close() {
	if err := t.Exporter.Close(); err != nil {
		t.app.printError(err)
	}
}
