// Package export writes a stored run as JSON, JSON Lines, JUnit or Markdown, and imports a run from
// JSON Lines. It reads only from the store, so everything that it writes is already redacted.
package export

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/report/terminal"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/record"
)

// A Run is a stored run that is ready to export. It has the trials' statistics, and reads the
// trials from the store when they are needed.
type Run struct {
	Store *store.Store
	*terminal.Digest
	// Commands is used to build the commands that are printed after a failure.
	Commands terminal.Commands
}

// Open reads through the summaries of a run, which may be [store.Last].
func Open(ctx context.Context, db *store.Store, id string) (*Run, error) {
	head, err := db.Head(ctx, id)
	if err != nil {
		return nil, err
	}
	d, err := terminal.ReadDigest(ctx, db, head)
	if err != nil {
		return nil, err
	}
	return &Run{Store: db, Digest: d, Commands: terminal.Commands{Run: head.Flags}}, nil
}

// failure returns the terminal's account of a trial that did not pass.
func (r *Run) failure(ctx context.Context, id, standing string) (string, error) {
	rec, err := r.Store.Trial(ctx, id)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	terminal.Printer{Out: &text}.Failure(rec, standing, r.Commands)
	return strings.TrimSpace(text.String()), nil
}

// A Result is a run as one object, with its statistics and each trial's summary.
type Result struct {
	record.Run
	Known int           `json:"known_failures"`
	Stats []stats.Agent `json:"statistics"`
	// Unfinished says what is missing from a run that was cut short or is still going on.
	Unfinished string `json:"unfinished,omitzero"`
	// Reruns, UnusedFaults and NotSwept come from [terminal.Gaps].
	Reruns       int                    `json:"reruns,omitzero"`
	UnusedFaults []terminal.UnusedFault `json:"unused_faults,omitzero"`
	NotSwept     []terminal.Unswept     `json:"not_swept,omitzero"`
	NotInjected  []terminal.Unswept     `json:"not_injected,omitzero"`
	Sweep        []record.Summary       `json:"sweep,omitzero"`
	Trials       []record.Summary       `json:"trials"`
}

// JSON writes the run as a [Result].
func JSON(ctx context.Context, w io.Writer, r *Run) error {
	w = inert.JSON(w)
	// Trials, the last field, stays empty here, and is filled one trial at a time.
	head := Result{r.Head.Run, r.KnownFailures(), r.Agents(), r.Outcome.Unfinished, r.Gaps.Reruns, r.Gaps.UnusedFaults(), r.Gaps.Unswept(), r.Gaps.Uninjected(), nil, []record.Summary{}}
	for _, t := range r.Sweep {
		head.Sweep = append(head.Sweep, terminal.Counted(t))
	}
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(head); err != nil {
		return err
	}
	text.Truncate(bytes.LastIndexByte(text.Bytes(), ']'))
	enc.SetIndent("    ", "  ")
	separator := ""
	for entry, err := range r.Store.Summaries(ctx, r.Head.ID) {
		if err != nil {
			return err
		}
		if entry.Sweep != nil {
			continue
		}
		text.WriteString(separator + "\n    ")
		if err := enc.Encode(entry.Summary); err != nil {
			return err
		}
		text.Truncate(text.Len() - 1)
		if _, err := text.WriteTo(w); err != nil {
			return err
		}
		separator = ","
	}
	_, err := fmt.Fprintf(w, "%s\n  ]\n}\n", &text)
	return err
}
