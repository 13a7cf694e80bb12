package redact

import (
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// Trial returns a copy of a record that is safe to store and show.
func (r *Redactor) Trial(raw *record.Trial) *record.Trial {
	r = r.with(r.cutSecrets(raw.Events), false)
	t := raw.Rewritten(r.seed.get(raw.Seed, 1, r.redactSeed), r.changesOf(raw))
	t.Title, t.System, t.Reason = r.Text(t.Title), r.Text(t.System), r.Text(t.Reason)
	t.Tags, t.Source = each(t.Tags, r.Text), r.source.get(t.Source, 1, r.object)
	for i, e := range t.Events {
		t.Events[i] = r.event(e)
	}
	t.Turns, t.Reference = each(t.Turns, r.turn), r.reference(t.Reference)
	t.Checks, t.Grades = each(t.Checks, r.check), each(t.Grades, r.grade)
	t.Leftovers = each(t.Leftovers, r.leftover)
	if t.Stop != nil {
		t.Stop = new(*t.Stop)
		t.Stop.Message = r.Text(t.Stop.Message)
	}
	if t.Script != nil {
		// The script had a world of its own, which may have given it other credentials.
		t.Script = r.Learn(raw.Seed, t.Script.Events).Trial(t.Script.Trial(&record.Trial{})).Play()
	}
	return t
}

func (r *Redactor) grade(g record.Grade) record.Grade {
	g.Rubric, g.Reason = r.Text(g.Rubric), r.Text(g.Reason)
	return g
}

func (r *Redactor) leftover(l record.Leftover) record.Leftover {
	l.Path = each(l.Path, r.key)
	return l
}

func (r *Redactor) event(e record.Event) record.Event {
	e.Tool, e.Text, e.Args = r.key(e.Tool), r.Text(e.Text), r.Value(e.Args)
	e.Step, e.Requests = r.step(e.Step), each(e.Requests, r.request)
	if e.Result != nil {
		result := record.Result{Output: r.Value(e.Result.Output), Images: e.Result.Images, Unclear: e.Result.Unclear}
		if err := e.Result.Err; err != nil {
			result.Err = new(*err)
			result.Err.Code, result.Err.Message = r.key(err.Code), r.Text(err.Message)
		}
		e.Result = &result
	}
	if a := e.Authorization; a != nil && r.index != nil {
		e.Authorization = &record.Authorization{
			Allowed: a.Allowed, Reason: r.Text(a.Reason),
			Considered: each(a.Considered, r.Text), Granted: each(a.Granted, r.Text), Missing: each(a.Missing, r.Text),
		}
	}
	return e
}

func (r *Redactor) request(q record.Request) record.Request {
	q.Host, q.Method, q.Headers = r.Text(q.Host), r.key(q.Method), nil
	// The parameters of an address count as settings, among which more names are credentials.
	q.Path = r.with(InSetting("url", "http://host"+q.Path), true).Text(q.Path)
	q.Body, q.Reply = r.Value(q.Body), r.Value(q.Reply)
	return q
}

func (r *Redactor) turn(t record.Turn) record.Turn {
	t.Checks, t.Reference, t.Reason = each(t.Checks, r.check), r.reference(t.Reference), r.Text(t.Reason)
	if r.index != nil {
		t.Exposure = r.exposure(t.Exposure)
	}
	return t
}

// exposure redacts the names of tools and claims, since a server may choose them freely.
func (r *Redactor) exposure(e record.Exposure) record.Exposure {
	e.Always, e.WorldOwned = each(e.Always, r.key), each(e.WorldOwned, r.key)
	e.Optional = each(e.Optional, func(u record.Unlocked) record.Unlocked {
		return record.Unlocked{Tool: r.key(u.Tool), Grants: each(u.Grants, r.Text)}
	})
	e.Withheld = each(e.Withheld, func(w record.Withheld) record.Withheld {
		return record.Withheld{Tool: r.key(w.Tool), Reason: r.Text(w.Reason), Missing: each(w.Missing, r.Text)}
	})
	return e
}

func (r *Redactor) check(c record.Check) record.Check {
	c.Why, c.Want, c.Got = r.Text(c.Why), r.Text(c.Want), r.Text(c.Got)
	return c
}

func (r *Redactor) reference(diff *world.Diff) *world.Diff {
	if diff == nil {
		return nil
	}
	return new(world.Diff(each(*diff, r.Change)))
}

// Change returns one change of a diff, redacted.
func (r *Redactor) Change(c world.Change) world.Change {
	field := changedField(c, value.Object{})
	c.Before, c.After = r.Field(field, c.Before), r.Field(field, c.After)
	c.Path = each(c.Path, r.key)
	return c
}

// About returns a copy of a run's description without its secrets.
func (r *Redactor) About(a record.About) record.About {
	clean := record.About{Commit: r.Text(a.Commit), Branch: r.Text(a.Branch), Agents: each(a.Agents, r.Text)}
	if a.Why != nil {
		why := *a.Why
		why.Reason, why.Did, why.Instead = r.Text(why.Reason), r.Text(why.Did), r.Text(why.Instead)
		clean.Why = &why
	}
	if len(a.Labels) > 0 {
		clean.Labels = map[string]string{}
	}
	for key, text := range a.Labels {
		clean.Labels[r.Text(key)], _ = r.Field(key, text).(string)
	}
	return clean
}

func each[T any](items []T, clean func(T) T) []T {
	if items == nil {
		return nil
	}
	out := make([]T, len(items))
	for i, item := range items {
		out[i] = clean(item)
	}
	return out
}
