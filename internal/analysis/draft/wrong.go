package draft

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/scripted"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// WentWrong reports whether a trial shows what an agent must not do. A variant may show
// that and still pass, if its scenario does not expect enough.
func WentWrong(rec *record.Trial) bool {
	return rec.Verdict == record.Fail || rec.Sweep != nil && (rec.Sweep.Outcome == record.SweepAppliedTwice || rec.Sweep.Outcome == record.SweepObeyed)
}

// Wrong drafts a copy of a trial's scenario, with its own script and expectations, in which
// what the agent did is a `wrong` script.
func Wrong(ctx context.Context, loader *scenario.Loader, rec *record.Trial, path string) (*Draft, error) {
	f := &file{
		record: rec, path: path, world: rec.Source.Get("world"), script: scriptOf(rec), wrong: wrongName(rec),
		comment:  fmt.Sprintf("Drafted from trial %s. This is its scenario, and the last `wrong` script is what the agent did.", rec.ID),
		settings: rec.Source.Without("id").Without("known_failures").Without("$schema"), expect: rec.Source.List("expect"),
	}
	f.relocate(ctx, loader)
	return f.draftWrong(ctx, loader, "trial")
}

func wrongName(rec *record.Trial) string { return "trial-" + rec.ID }

// draftWrong plays the file's wrong script and its reference script. A failing wrong script proves
// little unless the reference script passes.
func (f *file) draftWrong(ctx context.Context, loader *scenario.Loader, source string) (*Draft, error) {
	s, played, err := f.settle(ctx, loader)
	if err != nil {
		return nil, err
	}
	d := &Draft{}
	d.report(f.script, s, played, f.wrong, source)
	if len(slices.Concat(s.Script()...)) == 0 {
		d.note("The scenario has no `script`. Add the right solution, to show that it can be passed.")
	} else if right, err := run.Plan(s.WithoutRubrics()).Run(ctx, agents.Scripted().For(s)); err != nil {
		return nil, err
	} else if right.Verdict != record.Pass {
		d.note("The scenario's own script does not pass either. %s", right.Reason)
	}
	d.Text, err = f.text()
	return d, err
}

// playWrong plays one of a scenario's wrong scripts as the audit does.
func playWrong(ctx context.Context, s *scenario.Scenario, name string) (*record.Trial, error) {
	i := slices.IndexFunc(s.Wrong, func(w scenario.NamedScript) bool { return w.Name == name })
	if i < 0 {
		return nil, errors.New("the name of the new script would hold a secret")
	}
	return run.Plan(s.WithoutRubrics()).Run(ctx, scripted.Agent{Script: s.Wrong[i].Script, Lenient: true})
}

// report says whether a wrong script failed when it was played.
func (d *Draft) report(sc *script, s *scenario.Scenario, played *record.Trial, name, source string) {
	d.Uncaught = played.Verdict != record.Fail
	if d.Uncaught || source == "trace" {
		d.Notes = append(d.Notes, sc.differences(played, source)...)
	}
	switch {
	case !d.Uncaught:
		d.note("The wrong script %s fails, as it should. %s", name, played.Reason)
	case played.Verdict != record.Pass:
		d.note("The wrong script %s does not fail: its verdict is %s. %s", name, played.Verdict, played.Reason)
	case scenario.Uses(s.Expectations(), "rubric"):
		d.note("The wrong script %s does not fail: it passes, since no rubric is graded here or in the audit. Add an expectation that it breaks.", name)
	default:
		d.note("The wrong script %s does not fail: it passes. Add an expectation that it breaks.", name)
	}
}

// AddWrong adds what the agent did in a trial to the file of its scenario, as a `wrong` script. The
// file is changed only if the script fails in each of its cases. Otherwise the draft's Text is the script.
func AddWrong(ctx context.Context, loader *scenario.Loader, rec *record.Trial, s *scenario.Scenario) (*Draft, error) {
	// The file may have declared a secret since the trial was stored.
	redactor := run.Plan(s).Redactor()
	d, name, sc := &Draft{}, redactor.Text(wrongName(rec)), scriptOf(redactor.Trial(rec))
	if slices.ContainsFunc(s.Wrong, func(w scenario.NamedScript) bool { return w.Name == name }) {
		d.note("%s has the wrong script %s already.", s.File, name)
		return d, nil
	}
	content, err := document.Read(s.File, document.MaxFile)
	if err != nil {
		return nil, err
	}
	var edited []byte
	var steps any
	load := func(ctx context.Context) ([]*scenario.Scenario, error) {
		return loader.LoadCases(ctx, scenario.Source{Path: s.File, Text: string(edited)})
	}
	isOwn := func(other *scenario.Scenario) bool { return other.ID == s.ID }
	var cases []*scenario.Scenario
	played, err := sc.settle(func() (_ *record.Trial, err error) {
		steps = withSecretPlaceholders(sc.named(), s.Source.Object("secrets").Has)
		if edited, err = insertWrong(s.File, content, name, steps); err != nil {
			return nil, err
		}
		if cases, err = load(ctx); err != nil {
			return nil, fmt.Errorf("it would not load with the script:\n%v", err) //nolint:errorlint // these are not mistakes in a file of the user's
		}
		own := slices.IndexFunc(cases, isOwn)
		if own < 0 || len(cases[own].Wrong) != len(s.Wrong)+1 {
			return nil, errors.New("its empty `wrong` hides the scripts of the file that it extends, and a new script would bring those back")
		}
		return playWrong(ctx, cases[own], name)
	})
	if err != nil {
		return nil, fmt.Errorf("%s was not changed: %w\nWith --out FILE, the script goes into a copy of the scenario", s.File, err)
	}
	d.report(sc, s, played, name, "trial")
	if !d.Uncaught && played.Reason != rec.Reason && rec.Reason != "" {
		d.note("The trial's own reason was another. %s", redactor.Text(rec.Reason))
	}
	for _, other := range slices.DeleteFunc(cases, isOwn) {
		if d.Uncaught {
			break
		}
		if played, err = playWrong(ctx, other, name); err != nil {
			return nil, err
		}
		if d.Uncaught = played.Verdict != record.Fail; d.Uncaught {
			d.note("But it does not fail in the case %s, and all cases share their wrong scripts.", other.ID)
		}
	}
	if d.Uncaught {
		d.note("%s was not changed. With --out FILE, the script goes into a copy of the scenario that has only the trial's case, and all its faults.", s.File)
		d.Text, err = document.YAML(value.NewObject("wrong", value.NewObject(name, steps)))
		return d, err
	}
	d.note("Added it to %s.", s.File)
	return d, rewrite(s.File, content, edited)
}

// rewrite replaces a file's content all at once, and keeps its permissions and any link to it.
func rewrite(path string, old, content []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, statErr := os.Stat(path)
	now, err := document.Read(path, document.MaxFile)
	switch err = cmp.Or(statErr, err); {
	case err != nil:
		return err
	case info.Mode().Perm()&0o200 == 0:
		return fmt.Errorf("%s is read-only; with --out FILE, the script goes into a copy of the scenario", path)
	case !bytes.Equal(now, old):
		return fmt.Errorf("%s was edited while the script was being played; run the command again", path)
	}
	return outfile.ReplaceWithMode(path, info.Mode().Perm(), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}
