package starlark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/meter"
	"github.com/proctor/proctor/internal/eval/starview"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A program is a world's file after it has been executed. Its values are frozen, so trials can share them.
type program struct {
	tools, acts          []*operation
	secrets              []world.Secret
	collections, ledgers []string
	contextTool          string
	// words and codes are those of [world.Definition].
	words, codes []string
	vocab        *vocabulary
	// seeds is used only while scenarios are loaded.
	seeds map[string]world.State
}

type (
	programKey struct{}
	moduleKey  struct{}
)

var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

func readProgram(ctx context.Context, file worldfile.File) (*program, error) {
	vocab := newVocabulary()
	globals, err := module(ctx, file, nil, vocab)
	if err != nil {
		return nil, err
	}
	p := &program{seeds: map[string]world.State{}, vocab: vocab}
	p.words, p.codes = vocab.lists()
	err = errors.Join(
		operations(globals, "tools", "tool", &p.tools), operations(globals, "acts", "act", &p.acts),
		names(globals, "collections", &p.collections), names(globals, "ledgers", &p.ledgers),
		p.readSecrets(globals["secrets"]),
	)
	if err == nil {
		err = errors.Join(p.check(), p.readContextTool(globals["context_tool"]))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", file.Name(), strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return p, nil
}

// A loaded is a file that has run, with the vocabulary of all that it loads.
type loaded struct {
	globals starlark.StringDict
	vocab   *vocabulary
}

// module runs a file, adds its vocabulary to vocab, and returns its globals. chain has the files that load it.
func module(ctx context.Context, file worldfile.File, chain []string, vocab *vocabulary) (starlark.StringDict, error) {
	if slices.Contains(chain, file.Name()) {
		return nil, fmt.Errorf("%s loads itself through this line", file.Name())
	}
	m, err := keep(file, moduleKey{}, func() (loaded, error) {
		own := newVocabulary()
		globals, err := runFile(ctx, file, chain, own)
		return loaded{globals, own}, err
	})
	vocab.add(m.vocab)
	return m.globals, err
}

func runFile(ctx context.Context, file worldfile.File, chain []string, vocab *vocabulary) (starlark.StringDict, error) {
	compiled, err := compile(file, vocab)
	if err != nil {
		return nil, err
	}
	thread, done := newThread(ctx, defaultSteps)
	defer done()
	thread.Load = func(_ *starlark.Thread, name string) (starlark.StringDict, error) {
		if err := checkLoad(name); err != nil {
			return nil, err
		}
		neighbour, err := file.Beside(name)
		if err != nil {
			return nil, err
		}
		return module(thread.Local(contextKey).(context.Context), neighbour, append(slices.Clip(chain), file.Name()), vocab)
	}
	globals, err := compiled.Init(thread, predeclared)
	if err != nil {
		return nil, withoutSecrets(withLines(err), globals["secrets"])
	}
	globals.Freeze()
	return globals, nil
}

func compile(file worldfile.File, vocab *vocabulary) (*starlark.Program, error) {
	var problems document.Problems
	text := document.Decode(file.Name(), file.Content(), &problems)
	if text == nil {
		return nil, problems.Err()
	}
	var compiled *starlark.Program
	tree, err := dialect.Parse(file.Name(), text, 0)
	if err == nil {
		vocab.read(tree)
		starview.Rewrite(tree)
		meter.Rewrite(tree)
		compiled, err = starlark.FileProgram(tree, predeclared.Has)
	}
	if e, ok := errors.AsType[syntax.Error](err); ok {
		return nil, fmt.Errorf("%s: %s%s", line(e.Pos), e.Msg, pythonHint(text, int(e.Pos.Line)))
	}
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		var all []string
		for _, e := range list {
			all = append(all, line(e.Pos)+": "+e.Msg)
		}
		return nil, errors.New(strings.Join(all, "; "))
	}
	return compiled, err
}

// withoutSecrets redacts the error of a file that failed before its secrets could be reported.
func withoutSecrets(err error, declared starlark.Value) error {
	var p program
	_ = p.readSecrets(declared) // Ignore this error, since err must be fixed first.
	return errors.New(redact.New(p.secrets...).Text(err.Error()))
}

func operations(globals starlark.StringDict, name, maker string, into *[]*operation) error {
	if globals[name] == nil {
		return nil
	}
	list, ok := globals[name].(starlark.Sequence)
	if !ok {
		return fmt.Errorf("`%s` must be a list of %s(...), not a %s", name, maker, globals[name].Type())
	}
	for item := range starlark.Elements(list) {
		op, ok := item.(*operation)
		if !ok || op.maker != maker {
			return fmt.Errorf("`%s` holds a %s; write each of its items as %s(FUNCTION)", name, item.Type(), maker)
		}
		*into = append(*into, op)
	}
	return nil
}

func names(globals starlark.StringDict, name string, into *[]string) error {
	if globals[name] == nil {
		return nil
	}
	if err := (*texts)(into).Unpack(globals[name]); err != nil {
		return fmt.Errorf("`%s`: %w", name, err)
	}
	return nil
}

func (p *program) readSecrets(declared starlark.Value) error {
	if declared == nil {
		return nil
	}
	v, _ := starview.Value(declared) // A value that is not JSON is refused below.
	all, ok := v.(value.Object)
	for name, secret := range all.All() {
		text, isText := secret.(string)
		p.secrets, ok = append(p.secrets, world.Secret{Name: name, Value: text}), ok && isText
	}
	if !ok {
		return errors.New("`secrets` must be a dict from names to strings")
	}
	return nil
}

func (p *program) readContextTool(declared starlark.Value) error {
	if declared == nil {
		return nil
	}
	p.contextTool, _ = starlark.AsString(declared)
	if op := find(p.tools, p.contextTool); op == nil || len(op.schema.List("required")) > 0 {
		return errors.New("`context_tool` must be the name, in quotes, of one of its tools that needs no argument")
	}
	return nil
}

func (p *program) check() error {
	if len(p.tools) == 0 {
		return errors.New("it defines no tool; end it with `tools = [tool(FUNCTION, args = {...})]`")
	}
	all := slices.Concat(p.tools, p.acts)
	for i, op := range all {
		if find(all[:i], op.Name) != nil {
			return fmt.Errorf("two of its tools and acts are named %q; give one another `name`", op.Name)
		}
	}
	return nil
}
