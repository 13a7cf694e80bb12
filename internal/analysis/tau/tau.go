// Package tau turns a user's copy of tau-bench into scenarios, and plays its
// recorded conversations through them. The two worlds are ordinary Starlark files.
package tau

import (
	"bytes"
	"embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario/document"
	"github.com/proctor/proctor/internal/sys/suggest"
	"github.com/proctor/proctor/value"
)

//go:embed worlds
var worlds embed.FS

type domain struct {
	// collections names the collections that each have their own file. If it is nil, db.json has
	// the whole state.
	collections []string
	// format identifies the release whose tools the world follows.
	format format
	// otherDomainTools matches the names of the other domain's tools.
	otherDomainTools *regexp.Regexp
}

var domains = map[string]domain{
	"retail":  {format: secondFormat, otherDomainTools: regexp.MustCompile(`_reservation|_flight$|^send_certificate$`)},
	"airline": {format: firstFormat, otherDomainTools: regexp.MustCompile(`_order|^find_user_id_`), collections: []string{"flights", "reservations", "users"}},
}

// Data is one domain's folder.
type Data struct {
	domain
	name, dir string
	policy    string
	seed      []byte
}

// A File is one of those that make up a folder of scenarios.
type File struct {
	// Path has slashes, and is relative to the folder.
	Path    string
	Content []byte
}

// Open reads a domain's policy and database.
func Open(name, dir string) (*Data, error) {
	d := &Data{name: name, dir: dir}
	var known bool
	if d.domain, known = domains[name]; !known {
		return nil, fmt.Errorf("tau-bench has no domain %q here; %s", name, suggest.Hint(name, []string{"airline", "retail"}))
	}
	if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
		d.dir = filepath.Join(dir, name)
	}
	var err error
	if d.seed, err = d.database(); err != nil {
		return nil, err
	}
	policy, err := readText(filepath.Join(d.dir, "policy.md"))
	d.policy = string(policy)
	return d, err
}

func (d *Data) database() ([]byte, error) {
	if d.collections == nil {
		return readObject(filepath.Join(d.dir, "db.json"))
	}
	members := make([][]byte, len(d.collections))
	for i, name := range d.collections {
		text, err := readObject(filepath.Join(d.dir, name+".json"))
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(nil, "%q: %s", name, text)
	}
	return fmt.Appendf(nil, "{%s}\n", bytes.Join(members, []byte(",\n"))), nil
}

func readText(name string) ([]byte, error) {
	content, err := document.Read(name, document.MaxDump)
	if err != nil {
		return nil, err
	}
	var problems document.Problems
	text := document.Decode(name, content, &problems)
	document.FitsJSON(name, text, &problems)
	return text, problems.Err()
}

func readObject(name string) ([]byte, error) {
	text, err := readText(name)
	switch raw := jsontext.Value(text); {
	case err != nil:
		return nil, err
	case !raw.IsValid():
		return nil, invalid(name, text)
	case raw.Kind() != '{':
		return nil, fmt.Errorf("%s must hold a JSON object", name)
	}
	return text, nil
}

func readJSON(name string) (any, error) {
	text, err := readText(name)
	if err != nil {
		return nil, err
	}
	v, err := value.Parse(text)
	if err != nil {
		return nil, invalid(name, text)
	}
	return v, nil
}

// invalid returns the error for invalid JSON. It parses the text again with the slower parser,
// which reports line numbers.
func invalid(name string, text []byte) error {
	var problems document.Problems
	document.Parse(name, text, &problems)
	if problems == nil {
		return fmt.Errorf("%s is not valid JSON", name)
	}
	return problems.Err()
}

// shared is the folder for the files that are not scenarios. The loader skips it because its name
// begins with an underscore.
const shared = "_tau"

// sharedFiles returns the files that every scenario of the domain reads.
func (d *Data) sharedFiles(recorded bool) ([]File, error) {
	dir := path.Join(shared, d.name)
	base, err := document.YAML(value.NewObject(
		"tags", []string{"tau", d.name},
		"world", value.NewObject("kind", "starlark", "file", d.name+".star", "seed", "db.json"),
		"limits", value.NewObject("steps", 200, "time", "30m"),
		"system", expr.Escaped(d.policy),
	))
	mode := "# Whether the calls were recorded by tau-bench, which checks less than the gate does.\nRECORDED = " + map[bool]string{true: "True", false: "False"}[recorded] + "\n"
	files := []File{{d.base(), []byte(base)}, {path.Join(dir, "db.json"), d.seed}, {path.Join(dir, "mode.star"), []byte(mode)}}
	for _, name := range []string{d.name + ".star", "common.star", "calculate.star"} {
		code, _ := worlds.ReadFile(path.Join("worlds", name)) // it is embedded
		files = append(files, File{path.Join(dir, name), code})
	}
	return files, err
}

func (d *Data) base() string { return path.Join(shared, d.name, "base.yaml") }
