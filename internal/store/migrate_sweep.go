package store

import (
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// migrateSweep brings a sweep's trial of format 1 up to date. That format has the
// sweep's fault first among the faults of Source, where it does not belong.
func migrateSweep(rec *record.Trial) {
	faults := rec.Source.List("faults")
	if rec.Sweep == nil || rec.Variant.Kind != "" || len(faults) == 0 {
		return
	}
	rec.Variant = record.Variant{Kind: record.VariantSweep, Change: value.NewObject("faults", faults[:1:1])}
	if len(faults) == 1 {
		rec.Source = rec.Source.Without("faults")
	} else {
		rec.Source = rec.Source.With("faults", faults[1:])
	}
}
