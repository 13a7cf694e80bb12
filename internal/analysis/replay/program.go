package replay

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/agents/recorded"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/trial/judge"
	"github.com/proctor/proctor/record"
)

// This file has what a replay needs when the agent is a program with a loop of its own.

// A recordedModel gives a program all the replies of a record.
type recordedModel struct{ *recorded.Agent }

func newRecordedModel(s *scenario.Scenario, rec *record.Trial, redactor *redact.Redactor, ignore []*regexp.Regexp) (recordedModel, error) {
	requests, err := recorded.Requests(rec)
	return recordedModel{recorded.New(recorded.Options{
		Record: rec, Requests: requests, Until: wholeTrial, Ignore: ignore, Secrets: newSecretRestorer(s, redactor),
	})}, err
}

// Spending returns what the replies played so far used. After the last reply it returns the
// recorded total, with its cost.
func (m recordedModel) Spending(live record.Usage) *record.Spending {
	sofar, total := m.Agent.Spending(live), judge.Spending(m.Record)
	if sofar.Usage.Input+sofar.Usage.Output < total.Usage.Input+total.Usage.Output {
		return sofar
	}
	return total
}

// A secretRestorer replaces markers with the scenario's secrets, and with credentials that have reappeared in the replay.
type secretRestorer struct {
	declared *restorer
	credentials
}

func newSecretRestorer(s *scenario.Scenario, redactor *redact.Redactor) *secretRestorer {
	return &secretRestorer{newRestorer(s), credentials{shown: redactor}}
}

func (k *secretRestorer) Restore(v any) any { return k.withCredentials(k.declared.value("", v)) }

// inRequests returns the first request to the model that is not as recorded. Within a
// turn, the order of the requests does not matter.
func (c comparison) inRequests(was, now *record.Trial) *Difference {
	// The agent's name decides which settings are compared, so the replay is given the recorded name.
	named := *now
	named.Agent = was.Agent
	// Errors can be ignored, because a request that could not be recorded is reported below as missing.
	left, _ := recorded.Requests(was)
	made, _ := recorded.Requests(&named)
	left = slices.DeleteFunc(left, func(r *recorded.Request) bool { return c.until != nil && r.Seq >= c.until.Seq })
	// A request that failed is paired last, since it may have been retried.
	among := func(turn int, failed bool) []*recorded.Request {
		return slices.DeleteFunc(slices.Clone(left), func(r *recorded.Request) bool { return r.Turn != turn || r.Failed != failed })
	}
	at := func(r *recorded.Request) *Difference {
		return &Difference{Seq: r.Seq, Turn: r.Turn, Request: r.Number, Step: fmt.Sprintf("request %d to the model", r.Number), like: c.like}
	}
	var first *Difference
	for _, r := range made {
		candidates := append(among(r.Turn, false), among(r.Turn, true)...)
		i, same := c.like.Pick(candidates, r.Gist)
		if i < 0 || candidates[i].Failed && (same || c.until != nil) {
			continue
		}
		if !same {
			first = at(candidates[i])
			first.inValues("_", candidates[i].Gist, r.Gist)
			first.What = strings.TrimPrefix(first.What, "_.")
			break
		}
		left = slices.DeleteFunc(left, func(other *recorded.Request) bool { return other == candidates[i] })
	}
	if i := slices.IndexFunc(left, func(r *recorded.Request) bool { return !r.Failed }); i >= 0 && (first == nil || left[i].Turn < first.Turn) {
		first = at(left[i])
		first.What, first.Was, first.Now = "request", "made", "not made"
	}
	if first == nil && stoppedFor(now, recorded.NoReply) {
		first = &Difference{Turn: now.Stop.Turn, Step: "a further request to the model", What: "request", Was: "not made", Now: "made"}
		for _, e := range was.Events {
			if e.Turn < first.Turn || e.Turn == first.Turn && e.Step != nil {
				first.Seq = e.Seq + 1
			}
		}
	}
	return first
}

func stoppedFor(rec *record.Trial, cause string) bool {
	return rec.Stop != nil && strings.Contains(rec.Stop.Message, cause)
}
