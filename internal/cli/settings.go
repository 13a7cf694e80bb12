package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/internal/provider"
	"github.com/proctor/proctor/internal/run"
	"github.com/proctor/proctor/internal/scenario/bundle"
	"github.com/proctor/proctor/internal/store"
	"github.com/proctor/proctor/record"
)

// runSettings are what a run stores besides its scenarios, for a resume or a
// worker. They name the variables that hold keys, and hold no secret.
type runSettings struct {
	Targets []string `json:"targets,omitzero"`
	Only    []string `json:"only,omitzero"`
	Agents  []string `json:"agents"`
	// Origins has one for each of the Agents.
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
	MaxCost float64     `json:"max_cost,omitzero"`
	Remote  bool        `json:"remote,omitzero"`
}

func newSettings(f runFlags, file *agents.Config, r *run.Run) (runSettings, error) {
	s := runSettings{
		Targets: f.targets, Only: f.only, KeyEnv: f.KeyEnv, Grader: f.Grader, User: f.User,
		Trials: f.trials, Jobs: f.jobs, Sweep: f.sweep, MaxCost: f.maxCost, Remote: f.remote,
	}
	for _, a := range r.Agents {
		s.Agents, s.Origins = append(s.Agents, a.Name), append(s.Origins, a.Origin)
	}
	s.Dir, _ = os.Getwd() // without it, the file is looked for in the current folder alone
	excerpt, err := s.excerpt(file)
	s.Config = bundle.Keep(file.Path(), excerpt, r.Secrets()...)
	s.BaseURL = bundle.KeepURL("--base-url", f.BaseURL, r.Secrets()...)
	return s, err
}

func (s runSettings) excerpt(file *agents.Config) ([]byte, error) {
	return file.Excerpt(append(slices.Clip(s.Agents), s.Grader, s.User)...)
}

func (s runSettings) encode() json.RawMessage {
	text, _ := json.Marshal(s) // only a number that is not finite would fail, and checkRun lets none in
	return text
}

func settingsOf(r *store.Run) (s runSettings, err error) {
	if r.Settings == nil {
		return s, fmt.Errorf("run %s was not started by `proctor run`, so the store has no settings to go on with", r.ID)
	}
	if err := json.Unmarshal(r.Settings, &s); err != nil || s.Trials < 1 || s.Jobs < 1 || len(s.Agents) != len(s.Origins) {
		return s, fmt.Errorf("the settings of run %s cannot be read", r.ID)
	}
	return s, nil
}

// storedRoster is the roster of a stored run. baseURL is the flag, if it was given again.
func (a *App) storedRoster(s runSettings, baseURL string, pool *provider.Pool, waiting func(string)) (*agents.Roster, error) {
	r := &agents.Roster{Getenv: a.secret, Pool: pool, Waiting: waiting}
	return r, s.restore(r, baseURL, s.originals())
}

// restore gives a roster the run's choice and file. The secrets that were blanked
// out of them come from baseURL and the originals, or else the roster's environment.
func (s runSettings) restore(r *agents.Roster, baseURL string, originals [][]byte) error {
	address, err := s.BaseURL.Restore(r.Getenv, []byte(baseURL))
	if err != nil {
		return err
	}
	content, err := s.Config.Restore(r.Getenv, originals...)
	if err != nil {
		return err
	}
	r.Choice = agents.Choice{Specs: s.Agents, BaseURL: string(address), KeyEnv: s.KeyEnv, Grader: s.Grader, User: s.User}
	r.Addressed = true
	r.File, err = agents.ParseConfig(s.configPath(), content)
	return err
}

// configPath is what a program's folder is relative to: where the file was, or else
// its path as seen from here.
func (s runSettings) configPath() string {
	if info, err := os.Stat(s.Dir); err == nil && info.IsDir() && !filepath.IsAbs(s.Config.Path) {
		return filepath.Join(s.Dir, s.Config.Path)
	}
	return s.Config.Path
}

func (s runSettings) originals() (excerpts [][]byte) {
	for _, place := range []string{s.configPath(), s.Config.Path} {
		if file, err := agents.LoadConfig(place); err == nil {
			excerpt, _ := s.excerpt(file) // a file that gives none is not the original
			excerpts = append(excerpts, excerpt)
		}
	}
	return excerpts
}

// fill is the roster's, and refuses an agent that has become another since the run
// began, as one whose address comes from the environment may.
func (s runSettings) fill(roster *agents.Roster, r *run.Run) (err error) {
	r.Trials, r.Jobs, r.MaxCost = s.Trials, s.Jobs, s.MaxCost
	if s.Sweep {
		r.Variants = []string{record.VariantSweep}
	}
	roster.NeedPrices = r.MaxCost > 0
	if r.Agents, r.Cast, err = roster.Resolve(r.Scenarios); err != nil {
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
