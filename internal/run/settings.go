package run

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/store"
)

// Settings are what a run stores besides its scenarios, for a resume or a
// worker. They name the variables that hold keys, and hold no secret.
type Settings struct {
	Targets []string `json:"targets,omitzero"`
	Only    []string `json:"only,omitzero"`
	Agents  []string `json:"agents"`
	// Origins has the origin of each of the Agents.
	Origins []agents.Origin `json:"origins"`
	BaseURL bundle.File     `json:"base_url"`
	KeyEnv  string          `json:"api_key_env,omitzero"`
	Grader  string          `json:"grader,omitzero"`
	User    string          `json:"user,omitzero"`
	// Config is an excerpt of the file, whose path is relative to Dir.
	Config  bundle.File `json:"config"`
	Dir     string      `json:"dir"`
	Trials  int         `json:"trials"`
	Jobs    int         `json:"jobs"`
	Sweep   bool        `json:"sweep,omitzero"`
	Inject  bool        `json:"inject,omitzero"`
	MaxCost float64     `json:"max_cost,omitzero"`
	Remote  bool        `json:"remote,omitzero"`
	// Own names the agents, worlds and secrets that came from Go code. The store
	// cannot hold them, so a resume must bring them again.
	Own []string `json:"own,omitzero"`
}

func newSettings(q Request, roster *agents.Roster, r *Run) (*Settings, error) {
	s := &Settings{
		Targets: q.Targets, Only: q.Only, KeyEnv: roster.KeyEnv, Grader: roster.Grader, User: roster.User,
		Trials: q.Trials, Jobs: q.Jobs, Sweep: q.Sweep, Inject: q.Inject, MaxCost: q.MaxCost, Remote: q.Remote, Own: q.Own.names(),
	}
	for _, a := range r.Agents {
		s.Agents, s.Origins = append(s.Agents, a.Name), append(s.Origins, a.Origin)
	}
	s.Dir, _ = os.Getwd() // Without it, the file is looked for in the current folder alone.
	excerpt, err := s.excerpt(roster.File)
	s.Config = bundle.Keep(roster.File.Path(), excerpt, r.Secrets()...)
	s.BaseURL = bundle.KeepURL("--base-url", roster.BaseURL, r.Secrets()...)
	return s, err
}

func (s *Settings) excerpt(file *agents.Config) ([]byte, error) {
	return file.Excerpt(append(slices.Clip(s.Agents), s.Grader, s.User)...)
}

func (s *Settings) encode() json.RawMessage {
	if s == nil {
		return nil
	}
	text, _ := json.Marshal(s) // This fails only for a number that is not finite, which both the flag and the option refuse.
	return text
}

// SettingsOf reads the settings that are stored with a run.
func SettingsOf(r *store.Run) (*Settings, error) {
	s := &Settings{}
	if r.Settings == nil {
		return nil, fmt.Errorf("run %s was not started by `proctor run`, so the store has no settings to go on with", r.ID)
	}
	if err := json.Unmarshal(r.Settings, s); err != nil || s.Trials < 1 || s.Jobs < 1 || len(s.Agents) != len(s.Origins) {
		return nil, fmt.Errorf("the settings of run %s cannot be read", r.ID)
	}
	return s, nil
}

// IsRemote reports whether a stored run was last left to workers.
func IsRemote(r *store.Run) bool {
	s, err := SettingsOf(r)
	return err == nil && s.Remote
}

// Restore sets a roster's choice and file from the stored settings. Redacted secrets are restored from baseURL and the
// originals, or else from the roster's environment.
func (s *Settings) Restore(r *agents.Roster, baseURL string, originals [][]byte) error {
	address, err := s.BaseURL.Restore(r.Getenv, []byte(baseURL))
	if err != nil {
		return err
	}
	content, err := s.Config.Restore(r.Getenv, originals...)
	if err != nil {
		return err
	}
	r.Choice = agents.Choice{Specs: s.specs(), BaseURL: string(address), KeyEnv: s.KeyEnv, Grader: s.Grader, User: s.User}
	r.Addressed = true
	r.File, err = agents.ParseConfig(s.configPath(), content)
	return err
}

// configPath returns the path of the run's proctor.yaml, to which a program's folder is relative. It is resolved
// against the run's original folder if that still exists, and otherwise against the current one.
func (s *Settings) configPath() string {
	if info, err := os.Stat(s.Dir); err == nil && info.IsDir() && !filepath.IsAbs(s.Config.Path) {
		return filepath.Join(s.Dir, s.Config.Path)
	}
	return s.Config.Path
}

// Originals returns excerpts of the files that may still hold the secrets of Config.
func (s *Settings) Originals() (excerpts [][]byte) {
	for _, place := range []string{s.configPath(), s.Config.Path} {
		if file, err := agents.LoadConfig(place); err == nil {
			excerpt, _ := s.excerpt(file) // A file that gives no excerpt is not the original.
			excerpts = append(excerpts, excerpt)
		}
	}
	return excerpts
}

// Fill gives a run the stored options, and the agents and the cast of a restored roster. It refuses an agent whose
// origin has changed since the run began, as can happen when its address comes from the environment.
func (s *Settings) Fill(roster *agents.Roster, own Own, r *Run) error {
	r.Trials, r.Jobs, r.Variants, r.MaxCost, r.Settings = s.Trials, s.Jobs, variantKinds(s.Sweep, s.Inject), s.MaxCost, s
	if err := r.setAgents(roster, own); err != nil {
		return err
	}
	for _, a := range r.Agents {
		if i := slices.Index(s.Agents, a.Name); i < 0 {
			return fmt.Errorf("%s is no agent of the run", a.Name)
		} else if was := s.Origins[i]; a.Origin != was {
			return fmt.Errorf("%s is now the model %q at %s, but the run began with %q at %s", a.Name, a.Origin.Model, a.Origin.Endpoint, was.Model, was.Endpoint)
		}
	}
	return nil
}

// specs returns the agents that a roster can make, which leaves out those written in Go.
func (s *Settings) specs() []string {
	return slices.DeleteFunc(append([]string{}, s.Agents...), func(name string) bool { return slices.Contains(s.Own, ownAgent+name) })
}
