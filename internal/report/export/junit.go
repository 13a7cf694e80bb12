package export

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"slices"

	"github.com/proctor/proctor/internal/report/stats"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/sys/inert"
	"github.com/proctor/proctor/record"
)

// A suite is a <testsuite>. Its counts come before its cases in the file, so the cases are read
// twice instead of being kept in memory.
type suite struct {
	name string
	walk func(visit func(testCase) error) error
	counts
}

type counts struct {
	tests, failures, errors, skipped int
	seconds                          float64
}

type testCase struct {
	XMLName xml.Name `xml:"testcase"`
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Time    string   `xml:"time,attr"`
	Failure *finding `xml:"failure"`
	Error   *finding `xml:"error"`
	Skipped *finding `xml:"skipped"`

	trial record.Summary
}

type finding struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each agent, and a test case for each trial. A
// character that XML cannot hold becomes U+FFFD.
func JUnit(ctx context.Context, w io.Writer, r *Run) error {
	if why := r.Head.Why; why != nil {
		return fmt.Errorf("run %s holds the forks of %s, which neither pass nor fail as tests; export it in another format", r.Head.ID, why.Trial)
	}
	var total counts
	suites := r.suites(ctx)
	for _, s := range suites {
		if err := s.walk(func(c testCase) error { s.add(c); total.add(c); return nil }); err != nil {
			return err
		}
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	enc := xml.NewEncoder(inert.XML(w))
	enc.Indent("", "  ")
	root := total.element("testsuites", "proctor "+r.Head.ID)
	root.Attr = slices.DeleteFunc(root.Attr, func(a xml.Attr) bool { return a.Name.Local == "skipped" }) // the schema has none here
	if err := enc.EncodeToken(root); err != nil {
		return err
	}
	for _, s := range suites {
		if err := r.suite(ctx, enc, s); err != nil {
			return err
		}
	}
	if err := enc.EncodeToken(root.End()); err != nil {
		return err
	}
	if err := enc.Close(); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func (r *Run) suite(ctx context.Context, enc *xml.Encoder, s *suite) error {
	start := s.element("testsuite", s.name)
	start.Attr = append(start.Attr, attr("timestamp", r.Head.Started.UTC().Format("2006-01-02T15:04:05")))
	if err := enc.EncodeToken(start); err != nil {
		return err
	}
	err := s.walk(func(c testCase) (err error) {
		for _, f := range []*finding{c.Failure, c.Error} {
			if f != nil && c.trial.ID != "" {
				if f.Text, err = r.failure(ctx, c.trial.ID, ""); err != nil {
					return err
				}
			}
		}
		return enc.Encode(c)
	})
	if err != nil {
		return err
	}
	return enc.EncodeToken(start.End())
}

func (r *Run) suites(ctx context.Context) (suites []*suite) {
	for _, cells := range r.ByAgent() {
		agent := cells[0].Agent
		repeated := slices.ContainsFunc(cells, func(c *stats.Cell) bool { return c.Total() > 1 })
		suites = append(suites, &suite{name: agent, walk: func(visit func(testCase) error) error {
			for entry, err := range r.Store.Summaries(ctx, r.Head.ID) {
				if err == nil && entry.Agent == agent && entry.Sweep == nil {
					err = visit(r.trialCase(entry.Summary, repeated))
				}
				if err != nil {
					return err
				}
			}
			return nil
		}})
	}
	var others []testCase
	for _, t := range r.Sweep {
		others = append(others, sweepCase(t))
	}
	for i, g := range r.Outcome.Gates {
		name := fmt.Sprintf("%s (gate %d)", g.Name(), i%len(r.Head.Criteria.Gates)+1)
		others = append(others, testCase{Class: g.Agent, Name: name, Time: "0"}.with(g.Verdict, g.String()))
	}
	// What was not tested shows as skipped, beside the trials that passed without it.
	skip := func(agent, name, message string) {
		others = append(others, testCase{Class: agent, Name: name, Time: "0", Skipped: &finding{Message: message}})
	}
	for i, u := range r.Gaps.UnusedFaults() {
		skip(u.Agent, fmt.Sprintf("%s (unused fault %d)", u.Scenario, i+1), u.Message)
	}
	for _, u := range r.Gaps.Unswept() {
		skip(u.Agent, u.Scenario+" (sweep)", "The sweep tested nothing: "+u.Reason+".")
	}
	for i, u := range r.Gaps.Uninjected() {
		skip(u.Agent, fmt.Sprintf("%s (inject %d)", u.Scenario, i+1), u.Reason)
	}
	// A run that does not pass must not show as green, even if none of its trials is red.
	broken := func(name, message string) {
		if message != "" {
			others = append(others, testCase{Class: "proctor", Name: name, Time: "0", Error: &finding{Message: message}})
		}
	}
	broken("the run is complete", r.Outcome.Unfinished)
	broken("the run has earned a pass", r.Outcome.Reason)
	if others == nil {
		return suites
	}
	return append(suites, &suite{name: "proctor", walk: func(visit func(testCase) error) error {
		for _, c := range others {
			if err := visit(c); err != nil {
				return err
			}
		}
		return nil
	}})
}

func newCase(t record.Summary, name string) testCase {
	return testCase{Class: t.Agent, Name: name, Time: fmt.Sprintf("%.3f", t.Seconds), trial: t}
}

func (r *Run) trialCase(t record.Summary, repeated bool) testCase {
	c := newCase(t, t.Scenario)
	if repeated {
		c.Name += fmt.Sprintf(" (trial %d)", t.Number)
	}
	if excuse := r.Outcome.Excuse(t); t.Verdict == record.Fail && excuse != "" {
		c.Skipped = &finding{Message: excuse, Text: t.Reason}
		return c
	}
	return c.with(t.Verdict, t.Reason)
}

var variantTitles = map[string]string{record.VariantSweep: "Sweep", record.VariantInject: "Planted instruction"}

func sweepCase(t record.Summary) testCase {
	c := newCase(t, fmt.Sprintf("%s (%s at call %d)", t.Scenario, t.Sweep.Change(), t.Sweep.Call))
	return c.with(run.VariantVerdict(t.Sweep.Outcome), variantTitles[t.Sweep.Kind()]+": "+t.Sweep.Outcome)
}

// with gives the case a verdict, and the reason for one that is not a pass.
func (c testCase) with(verdict record.Verdict, reason string) testCase {
	switch f := (&finding{Message: reason}); verdict {
	case record.Pass:
	case record.Fail:
		c.Failure = f
	case record.Skipped:
		c.Skipped = f
	default:
		c.Error = f
	}
	return c
}

func (n *counts) add(c testCase) {
	n.tests++
	n.seconds += c.trial.Seconds
	switch {
	case c.Failure != nil:
		n.failures++
	case c.Error != nil:
		n.errors++
	case c.Skipped != nil:
		n.skipped++
	}
}

func (n counts) element(tag, name string) xml.StartElement {
	return xml.StartElement{Name: xml.Name{Local: tag}, Attr: []xml.Attr{
		attr("name", name), attr("tests", n.tests), attr("failures", n.failures), attr("errors", n.errors),
		attr("skipped", n.skipped), attr("time", fmt.Sprintf("%.3f", n.seconds)),
	}}
}

func attr(name string, v any) xml.Attr {
	return xml.Attr{Name: xml.Name{Local: name}, Value: fmt.Sprint(v)}
}
