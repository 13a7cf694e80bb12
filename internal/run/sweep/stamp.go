package sweep

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// This file recognizes what a world changes on every write, even on a harmless retry.
// Comparing trials cannot do that alone. A revision number moves exactly like a count
// that the agent raises, and two honest trials may both run within one tick of a clock.

var (
	stampName   = regexp.MustCompile(`(?i)(updated|modified)([_ -]?(at|on))?$|(^|[_ -])(mtime|etag|sha256)$`)
	timeName    = regexp.MustCompile(`(?i:(^|[_ -])(at|timestamp|ts)$)|[a-z](At|Timestamp)$`)
	counterName = regexp.MustCompile(`(?i:^size$|(^|[_ -])(version|revision|rev)$)|[a-z](Version|Revision)$`)
	// releaseNumber matches a version such as 1.4.2, which is never a write counter.
	releaseNumber = regexp.MustCompile(`^v?\d{1,4}(\.\d+)+`)
	word          = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	timeOfDay     = regexp.MustCompile(`(\d\d):(\d\d)(?::(\d\d))?(?:[.,]\d+)?`)
)

// isStamp reports whether a change only records that, or when, an entity was written. A time that moves by more than
// the trial's duration is not a stamp: it may be a deadline.
func isStamp(rec *record.Trial, field string, before, after any) bool {
	slack := rec.Seconds + time.Minute.Seconds()
	switch now := after.(type) {
	case string:
		was, _ := before.(string)
		sameDay := timeOfDay.ReplaceAllString(was, "") == timeOfDay.ReplaceAllString(now, "")
		return stampName.MatchString(field) || sameDay && math.Abs(secondOfDay(now)-secondOfDay(was)) <= slack
	case value.Number:
		from, to := float(before), float(now)
		for to > 1e11 && !math.IsInf(to, 0) {
			// A timestamp this large is in milliseconds or a smaller unit.
			from, to = from/1000, to/1000
		}
		isPresent := math.Abs(to-float64(rec.Timing.Started.Unix())) <= slack
		return stampName.MatchString(field) || isPresent || timeName.MatchString(field) && math.Abs(to-from) <= slack
	}
	return false
}

// speaksOf reports whether a text has the last word of a field's name, as "bump_version" has for appVersion.
func speaksOf(text, field string) bool {
	words := func(text string) []string { return word.FindAllString(text, -1) }
	name := words(field)
	return slices.ContainsFunc(words(text), func(w string) bool { return strings.EqualFold(w, name[len(name)-1]) })
}

// secondOfDay reads the first time of day in a text.
func secondOfDay(text string) float64 {
	d, _ := time.ParseDuration(timeOfDay.ReplaceAllString(timeOfDay.FindString(text), "${1}h${2}m0${3}s"))
	return d.Seconds()
}

// float returns 0 for anything but a number.
func float(v any) float64 {
	n, _ := v.(value.Number)
	f, _ := n.Float64()
	return f
}
