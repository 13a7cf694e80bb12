package site

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/scenario/unread"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/world"
)

// Definition describes the state of a world on this site. The world adds its tools and
// Open. The tables are empty unless the world has set a site up in order to read them.
func (s *Settings) Definition(tables Tables) *world.Definition {
	d := &world.Definition{
		Secrets: s.secrets, Quiet: s.quiet,
		Fields: map[string][]string{}, GeneratedIDs: map[string]world.GeneratedIDs{}, KeyFields: map[string][]string{},
		Folders: map[string]string{},
	}
	if s.shared != nil {
		d.Reserve, d.SharedID = s.reserve, s.sharedID()
	}
	for _, p := range s.observers {
		d.Collections = append(d.Collections, p.Name)
		if how, ok := generated(p); ok {
			how.Referrers = append(how.Referrers, tables.referrers[p.Name]...)
			d.GeneratedIDs[p.Name] = how
		} else if p.kind == "sql" || p.Has("key") {
			d.KeyFields[p.Name] = p.keys()
		}
		d.Fields[p.Name] = tables.columns[p.Name]
		if p.kind == "folder" {
			d.Fields[p.Name], d.Folders[p.Name] = fileFields, p.ignoredLedger()
			d.Ledgers = append(d.Ledgers, unread.Ledger(p.Name))
		}
		if ledger := p.ignoredLedger(); ledger != "" {
			d.Ledgers = append(d.Ledgers, ledger)
		}
	}
	d.MustAppear = d.Collections
	return d
}

// setUpIsShared reports whether merely setting the site up may change something that
// other trials use. Connecting to a service that is already running changes nothing.
func (s *Settings) setUpIsShared() bool {
	runs := len(s.setup)+len(s.teardown) > 0 || slices.ContainsFunc(slices.Concat(s.Servers, s.services), func(p Part) bool { return p.Has("command") })
	return runs && s.shared != nil
}

// CanInspect returns an error if the scenario is only being read, and setting the site up would
// change shared state.
func (s *Settings) CanInspect(ctx context.Context) error {
	if s.setUpIsShared() && worldfile.IsOnlyRead(ctx) {
		return fmt.Errorf("its world is shared (%s), so it is set up only for a run, which checks them", s.shared[0].reason)
	}
	return nil
}

// Inspect sets a site up outside any trial and calls look, which can then query the running
// programs.
func (s *Settings) Inspect(ctx context.Context, look func(*Site) error) error {
	if s.setUpIsShared() {
		release, err := s.reserve(ctx)
		if err != nil {
			return err
		}
		defer release()
	}
	site, err := s.SetUp(ctx, Extras{})
	if err != nil {
		return err
	}
	// A tear-down that fails here also fails in each trial, which reports it.
	defer site.Close()
	return site.AbbreviateError(look(site))
}

// sharedID is the same for settings that name the same shared places and reset them in
// the same way. The files count, since a step may run one of them.
func (s *Settings) sharedID() string {
	hash := s.hashFiles()
	for _, p := range s.shared {
		fmt.Fprintln(hash, p.path, p.address)
	}
	for _, step := range s.setup {
		fmt.Fprintln(hash, step.String())
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (s *Settings) hashFiles() hash.Hash {
	hash := sha256.New()
	for _, f := range s.files {
		fmt.Fprintf(hash, "%q %x\n", f.path, sha256.Sum256(f.content))
	}
	return hash
}

// Fingerprint changes with the settings, and when a program or a script that they name is edited.
func (s *Settings) Fingerprint() [sha256.Size]byte {
	hash := s.hashFiles()
	for _, p := range slices.Concat(s.setup, s.Servers, s.services, s.observers) {
		fmt.Fprintln(hash, p.Label, p.Timeout, p.String())
		for n, name := range Words(p.Get("command")) {
			if info, err := os.Stat(name); err == nil && filepath.IsAbs(name) && (n == 0 || isScript(name)) {
				fmt.Fprintln(hash, info.ModTime().UnixNano())
			}
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// generated reports whether an observer's key is an id that the world makes up. It must
// be named like one, since a path, a SKU or the id of something else is the agent's choice.
func generated(p Part) (world.GeneratedIDs, bool) {
	keys := p.keys()
	how := world.GeneratedIDs{Field: keys[0], Always: p.Text("ids") == "generated", Referrers: Words(p.Get("referrers")), Complete: p.Has("referrers")}
	if p.kind == "folder" || p.kind == "command" && !p.givesEntities() || p.Text("ids") == "chosen" || len(keys) > 1 {
		return how, false
	}
	bare := strings.NewReplacer("_", "", "-", "")
	key, collection := bare.Replace(strings.ToLower(keys[0])), bare.Replace(strings.ToLower(p.Name))
	stem, isID := strings.CutSuffix(key, "id")
	own := []string{stem, stem + "s", stem + "es", strings.TrimSuffix(stem, "y") + "ies"}
	return how, how.Always || isID && (slices.Contains([]string{"", "uu", "gu", "row"}, stem) || slices.Contains(own, collection))
}
