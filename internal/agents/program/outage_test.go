package program

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/proctor/proctor/internal/sys/bounded"
)

func TestAnOutageCostsAPresetNoTime(t *testing.T) {
	for name, c := range map[string]struct {
		// Each outage begins after a second of work, and the last is over if recovers.
		outages          []time.Duration
		recovers, blamed bool
		lasts            time.Duration
	}{
		"none":                        {nil, true, false, time.Minute},
		"one that is over":            {[]time.Duration{50 * time.Second}, true, false, 110 * time.Second},
		"one that goes on":            {[]time.Duration{10 * time.Second, 10 * time.Second}, false, true, 70 * time.Second},
		"more than can be given back": {[]time.Duration{40 * time.Second, 40 * time.Second}, true, true, 2 * time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			ctx, stop := bounded.NewBudget(time.Minute).Spend(t.Context())
			defer stop()
			var o outage
			o.beginTurn(ctx)
			for i, length := range c.outages {
				time.Sleep(time.Second)
				o.heard()
				time.Sleep(length / 2)
				o.fault = "503"
				o.heard()
				time.Sleep(length / 2)
				if c.recovers || i < len(c.outages)-1 {
					o.end()
				}
			}
			if err := o.blame(); err != nil {
				t.Errorf("%s: before the time is up, got %v", name, err)
			}
			<-ctx.Done()
			if err, lasted := o.blame(), time.Since(began); (err != nil) != c.blamed || lasted != c.lasts {
				t.Errorf("%s: got %v after %s", name, err, lasted)
			}
		})
	}
}
