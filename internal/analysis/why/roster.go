package why

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// FillRoster sets a roster's agent, user and grader to those of the trial's run, unless the roster
// already names others.
func FillRoster(ctx context.Context, db *store.Store, rec *record.Trial, roster *agents.Roster) error {
	own := []string{rec.Agent}
	if roster.Specs == nil {
		roster.Specs = own
	}
	chosen := roster.Choice
	head, err := db.Head(ctx, rec.Run)
	if err != nil {
		return err
	}
	settings, err := run.SettingsOf(head)
	if err != nil {
		return nil //nolint:nilerr // An imported run has no settings.
	}
	// Such a program's requests name its own tools, and not the world's.
	if i := slices.Index(settings.Agents, rec.Agent); i >= 0 && settings.Origins[i].Kind == "program" {
		return fmt.Errorf("%s is a program that keeps its own history, so its trials cannot be forked; `proctor why %s` compares them", rec.Agent, rec.Run)
	}
	if slices.Equal(chosen.Specs, own) && chosen.BaseURL+chosen.KeyEnv+chosen.Config == "" {
		err = settings.Restore(roster, "", settings.Originals())
	}
	roster.Specs, roster.User, roster.Grader = chosen.Specs, cmp.Or(chosen.User, settings.User), cmp.Or(chosen.Grader, settings.Grader)
	return err
}
