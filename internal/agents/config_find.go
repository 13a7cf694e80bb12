package agents

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/proctor/proctor/internal/scenario"
	"github.com/proctor/proctor/internal/sys/repo"
)

// ChooseConfig loads the file at path or, given none, the one for the current folder.
func ChooseConfig(path string) (*Config, error) {
	if path != "" {
		return LoadConfig(path)
	}
	return configFor(".")
}

// configFor loads the nearest file in a folder or above it. The search ends at the top of a
// git repository, and does not go up into a folder such as /tmp, where anyone may leave a file.
func configFor(dir string) (*Config, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for folder := range repo.Upward(start) {
		if folder == start {
			// Messages name the file in the way that the user named its folder.
			folder = dir
		} else if info, err := os.Stat(folder); err != nil || info.Mode()&fs.ModeSticky != 0 {
			break
		}
		if c, err := configIn(folder); !errors.Is(err, fs.ErrNotExist) {
			return c, err
		}
	}
	return &Config{}, nil
}

// configIn loads a folder's ConfigName, which may also be in capitals or end in .yml.
func configIn(dir string) (*Config, error) {
	var found []string
	entries, _ := os.ReadDir(dir) // In a folder that cannot be listed, ConfigName may still be there.
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), ConfigName) || strings.EqualFold(entry.Name(), "proctor.yml") {
			found = append(found, filepath.Join(dir, entry.Name()))
		}
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("both %s and %s are here; keep one, or name one with --config", found[0], found[1])
	}
	return LoadConfig(append(found, filepath.Join(dir, ConfigName))[0])
}

// CheckGatesOf returns an error if a scenario belongs to a different project file that has gates. The run would ignore
// those gates, and might pass wrongly.
func (c *Config) CheckGatesOf(scenarios []*scenario.Scenario) error {
	checked := map[string]bool{}
	for _, s := range scenarios {
		if dir := filepath.Dir(s.File); s.Suite == "" && !checked[dir] {
			checked[dir] = true
			if err := c.checkGatesIn(dir); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Config) checkGatesIn(dir string) error {
	other, _ := configFor(dir) // The mistakes in a file that is not in use matter only once it is chosen.
	if other == nil || len(other.gates) == 0 {
		return nil
	}
	ours, _ := os.Stat(c.path)
	if theirs, err := os.Stat(other.path); err == nil && os.SameFile(ours, theirs) {
		return nil
	}
	return fmt.Errorf("the scenarios in %s have their gates in %s, which is not read from here; start in its folder, or choose a file with --config", dir, other.path)
}
