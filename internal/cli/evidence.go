package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/report/evidence"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// An evidenceFile is where a run's evidence goes. Its methods do nothing if none
// was asked for.
type evidenceFile struct {
	path string
}

func (f *evidenceFile) addFlags(c *cobra.Command) {
	c.Flags().StringVar(&f.path, "evidence", "", "write a report that is fit to publish to `FILE`, for proctor qualify")
}

// check is called before the first trial, so that no run is paid for whose evidence cannot be written.
func (f evidenceFile) check() error {
	if f.path == "" {
		return nil
	}
	return evidence.CheckPath(f.path)
}

// write reports on what the store holds, even if the run was cut short.
func (f evidenceFile) write(ctx context.Context, db *store.Store, r *record.Run, tested []agents.Agent) error {
	if f.path == "" {
		return nil
	}
	report, err := evidence.Build(r, tested, func(id string) (*record.Trial, error) { return db.Trial(ctx, id) })
	if err != nil {
		return err
	}
	return report.Write(f.path)
}
