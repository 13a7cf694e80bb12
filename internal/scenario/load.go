package scenario

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/phrase"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Loader reads scenarios. It parses a file that several extend only once, and
// is not safe for concurrent use.
type Loader struct {
	// Kinds are the worlds that a scenario may name.
	Kinds map[string]world.Kind
	// Suites holds the built-in suites, a folder each.
	Suites fs.FS
	// Getenv reads the variables that secrets name.
	Getenv func(string) string
	// NoOriginals keeps Restore from looking for a stored file's secrets on disk.
	NoOriginals bool

	bases map[Source]base
	seeds *redact.Seeds
	// files caches every file that was read, and used lists the files of the scenario that is being loaded.
	files map[Source]*file
	used  []*file
	// reached counts the files that the scenario being loaded extends, directly or not.
	reached int
	// sealed forbids reading any file that is not already in files. It is set while a stored run is restored.
	sealed bool
	// origin is the folder in which the run that stored those files began.
	origin string
}

type base struct {
	root     *document.Node
	problems document.Problems
	used     []*file
	// bases counts the files that it extends.
	bases int
}

// A Source is a file on disk, or one in a built-in suite.
type Source struct {
	// Path is relative to the Loader's Suites if Suite is set.
	Path, Suite string
	// Text, if given, is the content, and no file is read.
	Text string
}

// name returns the file's name for messages. For a built-in file, that is its path in Proctor's source tree.
func (s Source) name() string {
	if s.Suite != "" {
		return path.Join("suites", s.Path)
	}
	return s.Path
}

// beside resolves a path relative to this file's folder.
func (s Source) beside(relative string) Source {
	s.Text = ""
	relative = strings.ReplaceAll(relative, `\`, "/")
	switch {
	case s.Suite != "":
		s.Path = path.Join(path.Dir(s.Path), relative)
	case filepath.IsAbs(relative):
		s.Path = relative
	default:
		s.Path = filepath.Join(filepath.Dir(s.Path), relative)
	}
	return s
}

// Load reads a file that gives one scenario. Its error is a [document.Problems].
func (l *Loader) Load(ctx context.Context, source Source) (*Scenario, error) {
	scenarios, problems := l.loadFile(ctx, source)
	if len(scenarios) > 1 {
		problems.Add(document.Pos{File: source.name()}, "the file has %d cases, and one scenario is needed here", len(scenarios))
	}
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	return scenarios[0], nil
}

// loadFile returns a file's scenario, or one for each of its cases, or else its mistakes.
func (l *Loader) loadFile(ctx context.Context, source Source) ([]*Scenario, document.Problems) {
	if l.seeds == nil {
		l.seeds = &redact.Seeds{}
	}
	file := &decoder{loader: l}
	root := l.root(source, &file.problems)
	if root == nil {
		return nil, file.problems
	}
	rows, tabular := []row{{}}, !root.Get("cases").IsNull()
	if tabular {
		rows = file.cases(root)
		file.checkKnownCases(root.Get("known_failures"), rows)
	}
	file.refuseMisread(root, rows)
	written := root.Without("cases").Data().(value.Object)
	if len(rows)*weight(written) > maxWeight {
		file.problems.Add(root.Locate("cases"), "the scenario, written out for %s, is larger than %d MiB", phrase.Count(len(rows), "case"), maxWeight>>20)
		return nil, file.problems
	}
	shared := slices.Clip(l.used)
	var scenarios []*Scenario
	var secrets []world.Secret
	found := make([]document.Problems, len(rows))
	for i := 0; i < len(rows) && file.filled <= maxWeight; i++ {
		d := &decoder{loader: l, filled: file.filled, scenario: &Scenario{File: source.name(), Suite: source.Suite, Source: written, Seeds: l.seeds, sources: len(shared)}}
		l.used = shared
		if tabular {
			d.row = &rows[i]
		}
		d.decode(ctx, root)
		d.scenario.files, file.filled = l.used, d.filled
		scenarios, found[i], secrets = append(scenarios, d.scenario), d.problems, append(secrets, d.scenario.Secrets...)
	}
	problems := slices.Concat(file.problems, withCasePositions(rows, found))
	if len(problems) == 0 {
		return scenarios, nil
	}
	redactor := redact.New(secrets...)
	for i := range problems {
		problems[i].Message = redactor.Text(problems[i].Message)
	}
	return nil, problems
}

// root starts loading a scenario. It returns the file's tree, merged over all the files that it extends.
func (l *Loader) root(source Source, problems *document.Problems) *document.Node {
	l.used, l.reached = nil, 0
	return l.tree(source, document.Pos{File: source.name()}, nil, problems)
}

// tree parses a file and merges it over the files that it extends. from is the position that
// named the file, and chain lists the files that led here, to detect cycles.
func (l *Loader) tree(source Source, from document.Pos, chain []Source, problems *document.Problems) *document.Node {
	content, err := l.read(source)
	if err != nil {
		problems.Add(from, "cannot read %s: %v", source.name(), document.Cause(err))
		return nil
	}
	root := document.Parse(source.name(), content, problems)
	if root == nil {
		return nil
	}
	if root.Shape != document.Map {
		problems.Add(root.Pos, "a scenario is a mapping with world, turns and expect; `proctor init` writes one to start from")
		return nil
	}
	d := &decoder{}
	defer func() { *problems = append(*problems, d.problems...) }()
	var under *document.Node
	for _, name := range d.oneOrMore(root.Get("extends")) {
		parent := source.beside(d.text(name, "extends"))
		if parent == source || slices.Contains(chain, parent) {
			d.problems.Add(name.Pos, "%s extends itself through this line", parent.name())
			return nil
		}
		l.reached += 1 + l.bases[parent].bases
		if l.reached > maxBases {
			d.problems.Add(name.Pos, "more than %d files are extended by this line; one that is reached twice counts twice", maxBases)
			return nil
		}
		next := l.base(parent, name.Pos, append(chain, source), problems)
		if next == nil {
			return nil
		}
		d.refuseCaseClash(under, next)
		under = extend(under, next.Without("id"))
	}
	d.refuseCaseClash(under, root)
	return extend(under, root.Without("extends"))
}

func (l *Loader) base(source Source, from document.Pos, chain []Source, problems *document.Problems) *document.Node {
	b, ok := l.bases[source]
	if !ok {
		outer, reached := l.used, l.reached
		l.used = nil
		b.root = l.tree(source, from, chain, &b.problems)
		b.used, b.bases, l.used = l.used, l.reached-reached, outer
		if l.bases == nil {
			l.bases = map[Source]base{}
		}
		if b.root != nil {
			l.bases[source] = b
		}
	}
	l.use(b.used...)
	*problems = append(*problems, b.problems...)
	return b.root
}

// extend merges a file over its base. The base's expectations are kept beside
// the file's own: dropping one silently could make a failing test pass.
func extend(under, over *document.Node) *document.Node {
	merged := document.Merge(under, over)
	inherited, own := under.Get("expect"), over.Field("expect")
	if inherited.IsNull() || own == nil {
		return merged
	}
	both := &document.Node{Pos: own.Pos, Shape: document.List, Items: slices.Concat(asList(own.Node), asList(inherited))}
	return merged.With(document.Field{Pos: own.Pos, Key: "expect", Node: both})
}

func (l *Loader) fetch(source Source) ([]byte, error) {
	if source.Text != "" {
		return []byte(source.Text), nil
	}
	if folder, ok := strings.CutSuffix(source.Path, "/"); ok && source.Suite == "" {
		return worldfile.List(os.DirFS(source.Path))
	} else if ok {
		inside, err := fs.Sub(l.Suites, folder)
		if err != nil {
			return nil, err
		}
		return worldfile.List(inside)
	}
	if source.Suite != "" {
		return fs.ReadFile(l.Suites, source.Path)
	}
	return document.Read(source.Path, document.MaxFile)
}
