package export

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/internal/sys/images"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// An Imported describes one imported run: how many Trials it has, and how many of them were New to
// the store.
type Imported struct {
	Run    string `json:"run"`
	Trials int    `json:"trials"`
	New    int    `json:"new"`
}

// Import stores the runs that [Lines] wrote, each whole or not at all. With an
// error, it returns the runs that came before it. name is what errors call the file.
func Import(ctx context.Context, db *store.Store, name string, from io.Reader) (runs []Imported, err error) {
	// PowerShell's > writes UTF-16.
	r := &reader{name: name, lines: bufio.NewReader(document.UTF8(from))}
	for {
		head, _, err := r.next()
		switch {
		case errors.Is(err, io.EOF) && runs == nil:
			return nil, fmt.Errorf("%s is empty", name)
		case errors.Is(err, io.EOF):
			return runs, nil
		case err != nil:
			return runs, err
		case head.Type != "run" || head.Version < 1 || head.Run == "" || head.Run == store.Last:
			return runs, r.errorf("this is not the first line of a run; import takes what `proctor export RUN --format jsonl` writes")
		case head.Version > version:
			return runs, r.errorf("a newer Proctor wrote this, in format %d", head.Version)
		}
		done := Imported{Run: head.Run}
		run := store.Run{Run: record.Run{ID: head.Run, Started: head.Started, About: redact.New().About(head.About), Planned: head.Planned}, Flags: head.Flags, Criteria: head.Criteria, VariantsUnfinished: head.VariantsUnfinished}
		done.New, err = db.Import(ctx, run, nil, func(yield func(store.Record, error) bool) {
			for position := 0; ; done.Trials++ {
				rec, err := r.record(head.Run, position, done.Trials)
				if rec.Trial == nil && err == nil || !yield(rec, err) || err != nil {
					return
				}
				position = rec.Position
			}
		})
		if err != nil {
			return runs, err
		}
		runs = append(runs, done)
	}
}

type reader struct {
	name   string
	lines  *bufio.Reader
	number int
}

func (r *reader) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.name, r.number, fmt.Errorf(format, args...))
}

// maxLine leaves room for a full record and its seed.
const maxLine = 512 << 20

var errLongLine = fmt.Errorf("this line is longer than %d MiB", maxLine>>20)

// line is like ReadBytes, but limits the line's length. It joins the pieces at the end, since
// growing one slice would need twice the memory.
func (r *reader) line() ([]byte, error) {
	var pieces [][]byte
	for size := 0; size <= maxLine; {
		piece, err := r.lines.ReadSlice('\n')
		pieces, size = append(pieces, bytes.Clone(piece)), size+len(piece)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(pieces, nil), err
		}
	}
	return nil, errLongLine
}

// next returns the next line that is not blank, or io.EOF.
func (r *reader) next() (l line, text []byte, err error) {
	for len(text) == 0 {
		if text, err = r.line(); errors.Is(err, errLongLine) {
			r.number++
			return l, nil, r.errorf("%w", err)
		} else if err != nil && (len(text) == 0 || !errors.Is(err, io.EOF)) {
			return l, nil, fmt.Errorf("cannot read %s: %w", r.name, err)
		}
		r.number, text = r.number+1, bytes.TrimSpace(text)
	}
	if err := json.Unmarshal(text, &l); err != nil {
		return l, nil, r.errorf("this is no line of an export in JSON Lines: %w", err)
	}
	return l, text, nil
}

// record reads the next trial, whose position must be greater than after. At the end of the run it
// returns an empty record.
func (r *reader) record(run string, after, count int) (store.Record, error) {
	l, text, err := r.next()
	switch {
	case errors.Is(err, io.EOF):
		return store.Record{}, r.errorf("the file was cut short: run %s has no last line", run)
	case err != nil:
		return store.Record{}, err
	case l.Type == "end" && l.Records != nil && *l.Records != count:
		return store.Record{}, r.errorf("run %s should have %d trials, and has %d", run, *l.Records, count)
	case l.Type == "end":
		return store.Record{}, nil
	case l.Type != "trial" || l.Run != run:
		return store.Record{}, r.errorf("this is not a trial of run %s", run)
	case l.Position <= after:
		return store.Record{}, r.errorf("this trial is repeated or out of order: its position is %d, after %d", l.Position, after)
	}
	rec := &record.Trial{}
	if err := rec.UnmarshalJSON(text); err != nil {
		return store.Record{}, r.errorf("the record cannot be read: %w", err)
	}
	// The store keeps a variant's verdict as it was judged, which is what a replay compares.
	if s := rec.Sweep; s != nil && s.ByExpectations != "" {
		if rec.Verdict, s.ByExpectations = s.ByExpectations, ""; rec.Verdict == record.Pass {
			rec.Reason = ""
		}
	}
	if flaw := flawOf(rec); flaw != "" {
		return store.Record{}, r.errorf("the record %s", flaw)
	}
	for image := range rec.Images() {
		found, ok := images.Of(l.Images[image.SHA256])
		if !ok || found.SHA256 != image.SHA256 {
			return store.Record{}, r.errorf("the image %q is missing or damaged", image.SHA256)
		}
		*image = found
	}
	return store.Record{Position: l.Position, Trial: redact.New().Trial(rec), Earlier: l.Earlier}, nil
}

// flawOf describes a defect that would break the code that reads the record. It returns "" if there
// is none.
func flawOf(rec *record.Trial) string {
	diffs := []*world.Diff{rec.Reference}
	for i, turn := range rec.Turns {
		diffs = append(diffs, &turn.Diff, turn.Reference)
		if turn.Number < i {
			return "has its turns out of order"
		}
	}
	for i, e := range rec.Events {
		diffs = append(diffs, &e.Diff, &e.Ledger)
		if e.Seq != i+1 {
			return fmt.Sprintf("lacks event %d", i+1)
		}
		if e.Result == nil && (e.Kind == record.KindAct || e.Kind == record.KindResult) || e.Authorization == nil && e.Kind == record.KindAuthorization {
			return fmt.Sprintf("has no outcome in event %d", e.Seq)
		}
	}
	switch {
	case rec.ID == "" || rec.Scenario == "" || rec.Agent == "":
		return "needs an id, a scenario and an agent"
	case !slices.Contains([]record.Verdict{record.Pass, record.Fail, record.Error, record.Skipped}, rec.Verdict):
		return fmt.Sprintf("has the verdict %q, which is none", rec.Verdict)
	case len(rec.Turns) == 0:
		return "has no turn 0"
	case slices.ContainsFunc(diffs, func(d *world.Diff) bool {
		return d != nil && slices.ContainsFunc(*d, func(c world.Change) bool { return len(c.Path) == 0 })
	}):
		return "has a change without a path"
	}
	return ""
}
