package proxy_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/proctor/proctor/agent"
	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/agents/model"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/provider/providertest"
	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

const realKey = "the-real-key-0123456789"

// An app is a program in the test's own process. Its tools are those of the toy world.
type app struct {
	world.World
	proxy    *proxy.Proxy
	protocol providertest.Protocol
	tools    []world.Tool
	turn     func(ctx context.Context, a *app, message string) (string, error)
	answers  []proxy.Answer
	// talk is the conversation that loop keeps over the turns.
	talk *provider.Conversation
}

func (a *app) Host(model agent.Agent) agent.Agent { return a.proxy.Host(model, a, a.answers) }
func (a *app) Expand(v any) any                   { return v }
func (a *app) Close() error                       { return errors.Join(a.World.Close(), a.proxy.Close()) }

func (a *app) Turn(ctx context.Context, message string) (string, error) {
	return a.turn(ctx, a, message)
}

// converse starts a conversation as an SDK would that tries each request twice.
func (a *app) converse(system string, tools []world.Tool) *provider.Conversation {
	settings := provider.Settings{Provider: string(a.protocol), Model: "own", BaseURL: a.proxy.URL() + "/v1", KeyEnv: "KEY", Retry: provider.Retry{Attempts: 2, Backoff: 1}}
	client, err := provider.New(settings, func(string) string { return a.proxy.Key() })
	if err != nil {
		panic(err)
	}
	talk := client.Converse(system, provider.Watch{})
	if err := talk.Offer(tools); err != nil {
		panic(err)
	}
	return talk
}

func (a *app) run(ctx context.Context, call agent.Call) record.Result {
	args, _ := call.Args.(value.Object)
	output, err := a.Call(ctx, call.Tool, args)
	refusal, _ := errors.AsType[*world.Error](err)
	return record.Result{Output: output, Err: refusal}
}

// loop is the usual agent: it runs the calls until a reply has none.
func loop(ctx context.Context, a *app, message string) (string, error) {
	if a.talk == nil {
		a.talk = a.converse("Keep the notes.", a.tools)
	}
	return settle(ctx, a.talk, message, a.run)
}

func settle(ctx context.Context, talk *provider.Conversation, message string, run func(context.Context, agent.Call) record.Result) (string, error) {
	talk.User(message)
	for {
		reply, err := talk.Next(ctx, "")
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case err != nil:
			return "", &agent.Crash{Reason: err.Error()}
		case len(reply.Calls) == 0:
			return reply.Text, nil
		}
		var results []record.Result
		for _, call := range reply.Calls {
			results = append(results, run(ctx, call))
		}
		talk.Results(results)
	}
}

// load reads a scenario whose world is a copy of the given app for each trial.
func load(t *testing.T, program app, text string) *scenario.Scenario {
	t.Helper()
	kind := func(ctx context.Context, settings value.Object) (*world.Definition, error) {
		d, err := toy.Define(ctx, settings)
		open, tools := d.Open, d.Tools[:3]
		if program.tools == nil {
			program.tools = tools
		}
		d.Hosted, d.Tools, d.Acts = true, tools, nil
		d.Open = func(ctx context.Context) (_ world.World, err error) {
			own := program
			own.World, _ = open(ctx)
			own.proxy, err = proxy.Listen()
			return &own, err
		}
		return d, err
	}
	if program.turn == nil {
		program.turn = loop
	}
	if program.protocol == "" {
		program.protocol = providertest.Chat
	}
	if !strings.Contains(text, "expect:") {
		text += "\nexpect: [check: true]"
	}
	if !strings.Contains(text, "turns:") {
		text += "\nturns: [user: Go.]"
	}
	loader := &scenario.Loader{Kinds: map[string]world.Kind{"app": kind}, Suites: fstest.MapFS{"case.yaml": {Data: []byte(text + "\nworld: {kind: app}")}}}
	s, err := loader.Load(t.Context(), scenario.Source{Path: "case.yaml", Suite: "toy"})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func scripted(t *testing.T, program app, text string) *record.Trial {
	t.Helper()
	s := load(t, program, text)
	return toy.Play(t, s, agents.Scripted().For(s))
}

// live plays a trial against a strict server, as `--agent app` does.
func live(t *testing.T, program app, text string, script providertest.Script) (*record.Trial, *providertest.Server) {
	t.Helper()
	if program.protocol == "" {
		program.protocol = providertest.Chat
	}
	server := providertest.New(t, providertest.Config{Protocol: program.protocol, Key: realKey, Model: "own", Thinks: true}, script)
	asked, err := model.NewApp(provider.Settings{BaseURL: server.URL, KeyEnv: "KEY"}, func(string) string { return realKey })
	if err != nil {
		t.Fatal(err)
	}
	return toy.Play(t, load(t, program, text), asked), server
}

func want(t *testing.T, rec *record.Trial, verdict record.Verdict, reason, codes string) {
	t.Helper()
	if got := toy.Codes(rec); rec.Verdict != verdict || !strings.Contains(rec.Reason, reason) || got != codes {
		t.Errorf("got %s (%s) with the results %q\nwant %s (%s) with %q", rec.Verdict, rec.Reason, got, verdict, reason, codes)
	}
}

func eachProtocol(t *testing.T, test func(t *testing.T, program app)) {
	for _, protocol := range providertest.Protocols() {
		t.Run(string(protocol), func(t *testing.T) {
			t.Parallel()
			test(t, app{protocol: protocol})
		})
	}
}
