// Package app is the world that is a user's own agent: a program with its own loop and
// its own tools. The world hands each message to the program, and package proxy answers
// the program's requests to its model. The state comes from the observers of package
// site. See docs/reference/apps.md.
package app

import (
	"context"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/provider/proxy"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/machine"
	"github.com/proctor/proctor/internal/worlds/site"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

//go:embed settings.schema.json
var settingsSchema []byte

var format = site.NewFormat(settingsSchema, "")

// forms are the settings that say how a message reaches the program.
var forms = []string{"command", "python", "node", "request"}

// Needs says what a world with these settings needs from the machine.
func Needs(settings value.Object) machine.Needs {
	needs := format.Needs(settings)
	needs.Commands = true
	return needs
}

// settings are what all trials of a scenario share.
type settings struct {
	site *site.Settings
	// form is one of forms, and program is the command, the runner or the request.
	form    string
	program site.Part
	// target names the function, if the program is one.
	target  string
	answers []proxy.Answer
}

type problems world.SettingErrors

func (p *problems) add(path, format string, args ...any) {
	*p = append(*p, world.SettingError{Path: strings.Fields(path), Message: fmt.Sprintf(format, args...)})
}

// Define implements [world.Kind]. It starts nothing: a trial learns the tools' descriptions
// and schemas from the program's requests.
func Define(ctx context.Context, given value.Object) (*world.Definition, error) {
	var found problems
	s := &settings{form: formOf(given, &found)}
	venv := virtualEnv(site.Dir(ctx, given, s.form))
	prepared := withVirtualEnv(given, venv)
	var more world.SettingErrors
	s.site, more = format.Read(ctx, prepared)
	found = append(found, more...)
	if more == nil {
		switch s.form {
		case "command":
			checkCommand(site.Words(given.Get("command")), &found)
			s.program = s.site.ReadProgram(ctx, prepared, s.form, site.Words(prepared.Get("command")))
		case "python", "node":
			s.target = given.Text(s.form)
			s.program = s.site.ReadProgram(ctx, prepared, s.form, runnerCommand(given, s.form, venv, &found))
			if !given.Has("timeout") {
				s.program.Timeout = importTime
			}
		case "request":
			checkRequest(given, &found)
			s.program, more = s.site.ReadRequest(ctx, prepared, s.form)
			found = append(found, more...)
		}
	}
	for _, item := range given.List("answers") {
		answer, _ := item.(value.Object)
		s.answers = append(s.answers, proxy.Answer{When: answer.Text("when"), Say: answer.Get("say")})
	}

	d := s.site.Definition(site.Tables{})
	d.Hosted, d.Offers, d.Open = true, proxy.Offers, s.open
	for name := range given.Object("tools").All() {
		note := given.Object("tools").Object(name)
		d.Tools = append(d.Tools, world.Tool{
			Name: name, Schema: []byte(`{"type": "object"}`), Claims: site.Words(note.Get("needs")),
			IdempotencyKey: note.Text("key"), ReadOnly: note.Bool("read_only"), Sometimes: note.Bool("sometimes"),
		})
	}
	if found != nil {
		return d, world.SettingErrors(found)
	}
	return d, nil
}

// formOf returns the one form that the settings state, and reports the settings that do not go with it.
func formOf(given value.Object, found *problems) string {
	stated := slices.DeleteFunc(slices.Clone(forms), func(key string) bool { return given.Get(key) == nil })
	if len(stated) == 0 {
		found.add("", "say how a message reaches the program, with one of %s", strings.Join(forms, ", "))
		return ""
	}
	for _, key := range stated[1:] {
		found.add(key, "%s and %s both say how a message reaches the program; keep one of the two", stated[0], key)
	}
	if given.Has("interpreter") && stated[0] != "python" && stated[0] != "node" {
		found.add("interpreter", "interpreter goes only with python or node")
	}
	for key, v := range given.Without("command").Without("request").All() {
		if holdsMessage(v) {
			found.add(key, "%s has a value only in command, and in the url and the body of request", worldfile.Message)
		}
	}
	return stated[0]
}

func holdsMessage(v any) bool { return strings.Contains(value.JSON(v), worldfile.Message) }

var messageArgument = regexp.MustCompile(`^(?:[\w.-]+=)?\$\{message\}$`)

// checkCommand refuses a command in which a shell or a parser would read the user's text as code.
func checkCommand(words []string, found *problems) {
	for i, word := range words {
		if holdsMessage(word) && (i == 0 || !messageArgument.MatchString(word)) {
			found.add(fmt.Sprint("command ", i), `%[1]s must be a whole argument, or follow NAME=, so that the user's text cannot be read as code; `+
				`with a shell, write [sh, -c, 'agent "$1"', sh, "%[1]s"]`, worldfile.Message)
		}
	}
}
