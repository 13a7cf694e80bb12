package redact

import (
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/world"
)

// shortestEncodedStart is the least length of a secret's start in base64 or hex. An
// ordinary word also decodes to something, which may begin a secret by chance.
const shortestEncodedStart = 16

// cutSecrets returns each start of a secret in which a text of a cut reply ends. These
// are secrets in their own right, since checks and reasons may quote the reply too.
func (r *Redactor) cutSecrets(events []record.Event) (starts []world.Secret) {
	if r.index == nil {
		return nil
	}
	add := func(text string) bool {
		starts = append(starts, r.startsAtEnd(text)...)
		return false
	}
	addAll := func(v any) {
		walk.Any(v, add, func(leaf any) bool { return walk.AnyText(leaf, add) })
	}
	cut := false
	for i := range events {
		switch e := &events[i]; {
		case e.Step != nil:
			if cut = e.Step.CutShort || e.Step.Error != ""; cut {
				addAll([]any{e.Step.Reasoning, e.Step.Text, e.Step.Reply})
				for _, call := range e.Step.Unrun {
					addAll(call.Args)
				}
			}
		case cut && e.Kind == record.KindReply:
			add(e.Text)
		}
	}
	return starts
}

// startsAtEnd returns the ends of text that begin a secret and do not hold a whole one.
func (r *Redactor) startsAtEnd(text string) (starts []world.Secret) {
	add := func(in search, shortest int) {
		for _, s := range in.in(text) {
			if end := text[s.start:]; s.unfinished && len(end) >= shortest && !r.Holds(end) {
				starts = append(starts, world.Secret{Name: s.name + ".start", Value: end})
			}
		}
	}
	add(search{index: r.index, unfinished: true, depth: maxEncodings}, MinLength)
	add(search{index: r.index, unfinished: true}, shortestEncodedStart)
	return starts
}
