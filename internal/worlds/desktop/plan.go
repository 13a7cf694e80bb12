package desktop

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/worlds/desktop/driver"
	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/internal/worlds/desktop/lab"
)

const adviceForApp = "install it, or mend the scenario's `app.command`"

// A plan says how a scenario would run on this machine. Its other fields are valid only if its
// needs are met.
type plan struct {
	needs            []host.Need
	options          host.Options
	driver, observer driver.Kind
	program          []string
}

func (p platform) plan(s *settings, getenv func(string) string) plan {
	if p.host == nil {
		return plan{needs: []host.Need{{Name: "A desktop host for " + runtime.GOOS, Advice: "use Linux or macOS"}}}
	}
	chosen := slices.IndexFunc(p.drivers, func(k driver.Kind) bool { return k.Name == s.driver || s.driver == "" })
	if chosen < 0 {
		return plan{needs: []host.Need{{Name: "The driver " + s.driver, Advice: "on " + runtime.GOOS + ", use " + p.drivers[0].Name}}}
	}
	plan := plan{driver: p.drivers[chosen], observer: p.drivers[0]}
	plan.options = host.Options{Private: s.display == privateDisplay || s.display == "" && p.private, Getenv: getenv}
	plan.needs = p.host.Needs(plan.options)
	if plan.driver.Needs != nil {
		plan.needs = append(plan.needs, plan.driver.Needs(getenv)...)
	}
	if s.isLab() {
		need := findLab(getenv)
		plan.needs, plan.program = append(plan.needs, need), []string{need.Found}
	} else {
		need := host.Need{Name: s.command[0], Found: findProgram(s.command[0], getenv), Advice: adviceForApp}
		plan.needs, plan.program = append(plan.needs, need), append([]string{need.Found}, s.command[1:]...)
	}
	return plan
}

// findLab prefers the lab that was built with this program.
func findLab(getenv func(string) string) host.Need {
	if path := getenv(labVariable); path != "" {
		return host.Need{Name: lab.Program, Found: findProgram(path, getenv), Advice: labVariable + " names no program: " + path}
	}
	folders := getenv("PATH")
	if self, err := os.Executable(); err == nil {
		folders = filepath.Dir(self) + string(filepath.ListSeparator) + folders
	}
	return host.Need{Name: lab.Program, Found: host.Program(lab.Program, folders), Advice: "in Proctor's source, run `go install ./cmd/...`"}
}

// findProgram returns an absolute path, since the app starts in another folder.
func findProgram(name string, getenv func(string) string) string {
	if !strings.ContainsRune(name, '/') {
		return host.Program(name, getenv("PATH"))
	}
	path, _ := filepath.Abs(name)
	return host.Program(filepath.Base(path), filepath.Dir(path))
}
