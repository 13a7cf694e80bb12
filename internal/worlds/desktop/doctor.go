package desktop

import (
	"context"
	"errors"
	"runtime"

	"github.com/proctor/proctor/internal/worlds/desktop/host"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A Diagnosis says whether desktop trials can run here with one driver.
type Diagnosis struct {
	Driver string
	// Chosen says that scenarios which name no driver get this one.
	Chosen bool
	Needs  []host.Need
	// Trouble is the error from starting or reading the lab, if all needs are met.
	Trouble error
}

// Ready reports whether the lab was started and read.
func (d Diagnosis) Ready() bool { return d.Trouble == nil && host.Unmet(d.Needs) == nil }

// Diagnose tries each driver of this system on the lab. Its error is for a
// variable that is set wrong.
func Diagnose(ctx context.Context, getenv func(string) string) ([]Diagnosis, error) {
	p := platformOf(runtime.GOOS)
	s, err := readSettings(value.Object{}, getenv)
	if err != nil {
		return nil, err
	}
	usual := p.plan(s, getenv)
	if usual.driver.Name == "" {
		return []Diagnosis{{Driver: s.driver, Chosen: true, Needs: usual.needs}}, nil
	}
	var list []Diagnosis
	for _, kind := range p.drivers {
		s.driver = kind.Name
		d := Diagnosis{Driver: kind.Name, Chosen: kind.Name == usual.driver.Name, Needs: p.plan(s, getenv).needs}
		if host.Unmet(d.Needs) == nil {
			d.Trouble = tryLab(ctx, p, s, getenv)
		}
		if lack, ok := errors.AsType[*world.Unavailable](d.Trouble); ok {
			d.Needs, d.Trouble = append(d.Needs, host.Need{Name: lack.Missing, Advice: lack.Advice}), nil
		}
		list = append(list, d)
	}
	return list, ctx.Err()
}

func tryLab(ctx context.Context, p platform, s *settings, getenv func(string) string) error {
	ctx, cancel := context.WithTimeout(ctx, launchTime)
	defer cancel()
	w, err := open(ctx, p, s, getenv)
	if err != nil {
		return err
	}
	_, err = w.Call(ctx, "computer", value.NewObject("action", observe, "window_id", 1))
	return errors.Join(err, w.Close())
}
