package trial

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/internal/sys/outfile"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A trial in a shared world may start from what an earlier one left, in this process or
// in another. So each trial writes down what it changed, and the next looks for those
// changes in its own first state. Both happen while the trial holds the world.

// A trace is one change that a trial made. It holds hashes in place of values, and of keys that are secret.
type trace struct {
	record.Leftover
	Before, After string
	// Size is the number of members that the path's parent had before the change.
	Size int
}

// maxTraces limits the size of the trace file if a world is never reset. The oldest traces are dropped.
const maxTraces = 10_000

// findLeftovers reads the traces of earlier trials, and keeps those that the seed still shows.
func (t *trial) findLeftovers() error {
	file, err := t.traceFile()
	if err != nil {
		return err
	}
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		err = json.Unmarshal(content, &t.traces)
	}
	t.traces = slices.DeleteFunc(t.traces, func(old trace) bool {
		now, size := fingerprint(t.record.Seed, realPath(t.record.Seed, old.Path))
		// A set-up may put back what was removed, but under another id.
		return now != old.After || now == old.Before || now == "" && size >= old.Size
	})
	for _, old := range t.traces {
		t.record.Leftovers = append(t.record.Leftovers, record.Leftover{Path: realPath(t.record.Seed, old.Path), Scenario: old.Scenario})
	}
	return err
}

// leaveTraces adds this trial's changes to those of earlier trials.
func (t *trial) leaveTraces() error {
	rec, earlier := t.record, map[string]int{}
	for i, old := range t.traces {
		earlier[match.Format(old.Path)] = i
	}
	end := rec.StateAfter(rec.Turns[len(rec.Turns)-1].Number)
	changes, _ := world.Compare(rec.Seed, end).Split(rec.Ledgers)
	redactor := t.redactor.Learn(rec.Seed, rec.Events)
	for _, c := range changes {
		made := trace{Leftover: record.Leftover{Path: redactor.Change(world.Change{Path: c.Path}).Path, Scenario: rec.Scenario}}
		for i, key := range c.Path {
			if made.Path[i] != key {
				made.Path[i] = hashedKey(key)
			}
		}
		made.Before, made.Size = fingerprint(rec.Seed, c.Path)
		made.After, _ = fingerprint(end, c.Path)
		if i, again := earlier[match.Format(made.Path)]; again {
			t.traces[i].After, t.traces[i].Scenario = made.After, made.Scenario
		} else {
			t.traces = append(t.traces, made)
		}
	}
	file, err := t.traceFile()
	if err != nil {
		return err
	}
	return outfile.Replace(file, func(w io.Writer) error {
		return json.NewEncoder(w).Encode(t.traces[max(0, len(t.traces)-maxTraces):])
	})
}

// hashedKey stands for a key that is secret. Unlike the secret's own marker, it leads back to the key.
func hashedKey(key string) string { return redact.Marker(hash(key)) }

func hash(v any) string { return fmt.Sprintf("%.12x", sha256.Sum256(value.AppendJSON(nil, v))) }

// realPath returns a trace's path with the state's own keys in place of the hashed ones that it still has.
func realPath(state world.State, path []string) []string {
	path = slices.Clone(path)
	var v any = state
	for i, key := range path {
		members, _ := match.Members(v)
		if strings.HasPrefix(key, redact.MarkerPrefix) {
			keys := members.Keys()
			if at := slices.IndexFunc(keys, func(own string) bool { return hashedKey(own) == key }); at >= 0 {
				path[i] = keys[at]
			}
		}
		v = members.Get(path[i])
	}
	return path
}

// fingerprint returns a hash of what a state holds at a path, or "" if it holds nothing
// there, and the number of members of the path's parent.
func fingerprint(state world.State, path []string) (_ string, size int) {
	var v any = state
	found := true
	for _, key := range path {
		members, _ := match.Members(v)
		v, found = members.Lookup(key)
		size = members.Len()
	}
	if !found {
		return "", size
	}
	return hash(v), size
}

// traceFile returns the file for this world. Its folder does not depend on HOME or TMPDIR,
// which two processes may set differently, and outlasts a restart as a database does.
func (t *trial) traceFile() (string, error) {
	parent := "/var/tmp"
	if _, err := os.Stat(parent); err != nil {
		parent = os.TempDir()
	}
	folder := filepath.Join(parent, fmt.Sprintf("proctor-leftovers-%d", os.Getuid()))
	// Chmod fails on a folder that another user has made.
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.Chmod(folder, 0o700)); err != nil {
		return "", err
	}
	s := t.scenario
	here, err := filepath.Abs(filepath.Dir(s.File))
	id := cmp.Or(s.World.SharedID, here+value.JSON(s.Source.Get("world")))
	return filepath.Join(folder, fmt.Sprintf("%.16x.json", sha256.Sum256([]byte(id)))), err
}
