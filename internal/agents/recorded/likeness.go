package recorded

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/proctor/proctor/internal/sys/images"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
)

// A Likeness compares values from two runs of a program, ignoring what always differs: times, generated ids and ports.
// It is not safe for concurrent use.
type Likeness struct {
	tokens, ignored *regexp.Regexp
	// recorded and began are when the two trials started, and took is how long the first one was.
	recorded, began time.Time
	took            time.Duration
	// seen gives the text of the record and of the given values. An id that it holds was not generated anew.
	seen func() string
	// ids maps each recorded id to its new value, and passed holds the other differences that were tolerated.
	ids, passed map[string]string
}

const (
	uuid     = `[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`
	loopback = `(?:127\.0\.0\.1|localhost):\d+`
	// fileTime is how Playwright and others put the time into a file's name.
	fileTime = `(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d)-(\d{3}Z)`
	month    = `(?:January|February|March|April|May|June|July|August|September|October|November|December)`
	clock    = fileTime + `|` +
		`\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?|\b1\d{9}(?:\d{3}|\.\d+)?\b|` +
		`(?:[A-Z][a-z]+day, )?(?:` + month + ` \d\d?, |\d\d? ` + month + ` )\d{4}`
)

var (
	isUUID     = regexp.MustCompile(`^` + uuid + `$`)
	isLoopback = regexp.MustCompile(`^` + loopback + `$`)
	isFileTime = regexp.MustCompile(`^` + fileTime + `$`)
	isRandom   = regexp.MustCompile(`^(?:[[:xdigit:]]{8,}|[[:alnum:]]{14,})$`)
)

// NewLikeness compares a record with a trial that began at the given time. Any text that
// a pattern in ignore matches may differ too. No id in the given values, such as
// the scenario's file, is taken for a generated one.
func NewLikeness(rec *record.Trial, began time.Time, ignore []*regexp.Regexp, given ...any) *Likeness {
	l := &Likeness{
		recorded: rec.Timing.Started, began: began, took: time.Duration(rec.Seconds * float64(time.Second)),
		ids: map[string]string{}, passed: map[string]string{},
		seen: sync.OnceValue(func() string {
			text, _ := rec.MarshalJSON() // The record was read from JSON.
			return string(value.AppendJSON(text, given))
		}),
	}
	pattern := uuid + `|` + loopback + `|` + clock + `|[[:alnum:]]{8,}`
	var own []string
	for _, p := range ignore {
		own = append(own, `(?:`+p.String()+`)`)
	}
	if either := strings.Join(own, "|"); either != "" {
		pattern, l.ignored = either+`|`+pattern, regexp.MustCompile(`^(?:`+either+`)$`)
	}
	l.tokens = regexp.MustCompile(pattern)
	return l
}

// Align returns a copy of now in which each tolerated difference is replaced by the recorded value from was.
func (l *Likeness) Align(was, now any) any {
	if value.Equal(was, now) {
		return now
	}
	switch now := now.(type) {
	case value.Object:
		old, _ := was.(value.Object)
		if images.Alike(old, now) {
			// Two screenshots of one page seldom have the same bytes.
			l.passed[fmt.Sprintf("image %.12s", old.Text("sha256"))] = fmt.Sprintf("image %.12s, with other bytes", now.Text("sha256"))
			return old
		}
		return l.alignObject(old, now)
	case []any:
		old, _ := was.([]any)
		list := slices.Clone(now)
		for i := range min(len(old), len(now)) {
			list[i] = l.Align(old[i], now[i])
		}
		return list
	case string:
		old, _ := was.(string)
		return l.alignText(old, now)
	}
	if old := value.JSON(was); l.alignText(old, value.JSON(now)) == old {
		return was
	}
	return now
}

func (l *Likeness) alignObject(was, now value.Object) value.Object {
	var gone []string
	for key := range value.DifferingKeys(was, now) {
		if !now.Has(key) {
			gone = append(gone, key)
		}
	}
	aligned := now
	for key := range value.DifferingKeys(was, now) {
		v, has := now.Lookup(key)
		if has && !was.Has(key) {
			// The key may be a generated id. Prefer to pair it with a recorded key whose entity has the same content.
			i := slices.IndexFunc(gone, func(old string) bool { return l.Same([]any{old, was.Get(old)}, []any{key, v}) })
			if i < 0 {
				i = slices.IndexFunc(gone, func(old string) bool { return l.Same(old, key) })
			}
			if i >= 0 {
				aligned, key = aligned.Without(key), gone[i]
				gone = slices.Delete(gone, i, i+1)
			}
		}
		if !has || !was.Has(key) {
			continue
		}
		// A pattern to ignore may name the field, as it would in a text that holds the same JSON.
		member := func(v any) string { return value.JSON(key) + ": " + value.JSON(v) }
		if v = l.Align(was.Get(key), v); l.ignored != nil && l.Same(member(was.Get(key)), member(v)) {
			v = was.Get(key)
		}
		aligned = aligned.With(key, v)
	}
	return aligned
}

// Same reports whether two values are alike. It learns their ids only if they are.
func (l *Likeness) Same(was, now any) bool {
	attempt := *l
	attempt.ids, attempt.passed = maps.Clone(l.ids), maps.Clone(l.passed)
	same := value.Equal(was, attempt.Align(was, now))
	if same {
		*l = attempt
	}
	return same
}

func (l *Likeness) alignText(was, now string) string {
	old := l.tokens.FindAllString(was, -1)
	return l.tokens.ReplaceAllStringFunc(now, func(token string) string {
		if len(old) == 0 {
			return token
		}
		partner := old[0]
		if old = old[1:]; partner != token && l.alike(partner, token) {
			return partner
		}
		return token
	})
}

func (l *Likeness) alike(was, now string) bool {
	ignored := l.ignored != nil && l.ignored.MatchString(was) && l.ignored.MatchString(now)
	switch {
	case ignored && len(was) >= shortestID:
		l.ids[was] = now
	case ignored, isLoopback.MatchString(was) && isLoopback.MatchString(now):
	case l.movedWithClock(was, now):
		l.passed[was] = now
	case l.ids[was] != "":
		return l.ids[was] == now
	case generated(was, now) && !strings.Contains(l.seen(), now) && !slices.Contains(slices.Collect(maps.Values(l.ids)), now):
		l.ids[was] = now
	default:
		return false
	}
	return true
}

// shortestID is the minimum length of an ignored value that is treated as an id. A shorter one could occur in a reply by chance.
const shortestID = 4

// generated reports whether two words look like random ids of one kind. Numbers that
// are counted up share most of their characters, and so do not.
func generated(a, b string) bool {
	if isUUID.MatchString(a) && isUUID.MatchString(b) {
		return true
	}
	if len(a) != len(b) || !isRandom.MatchString(a) || !isRandom.MatchString(b) {
		return false
	}
	differing := 0
	for i := range len(a) {
		if a[i] != b[i] {
			differing++
		}
	}
	const digits = "0123456789"
	return differing > len(a)/3 && strings.ContainsAny(a+b, digits) && strings.Trim(a+b, digits) != ""
}

// movedWithClock reports whether a date or a time has advanced by as much as the clock has since the record was made. A
// due date that the program calculates differently has not.
func (l *Likeness) movedWithClock(was, now string) bool {
	was, now = isFileTime.ReplaceAllString(was, "$1:$2:$3.$4"), isFileTime.ReplaceAllString(now, "$1:$2:$3.$4")
	a, b := readTime(was), readTime(now)
	if a.IsZero() || b.IsZero() {
		return false
	}
	if strings.Contains(was, ":") || !strings.ContainsAny(was, " -") {
		off, rounding := b.Sub(a)-l.began.Sub(l.recorded), time.Second
		if a.Second()+b.Second() == 0 {
			rounding = time.Minute
		}
		return off >= -l.took-rounding && off <= max(time.Since(l.began), 0)+rounding
	}
	return slices.ContainsFunc([]*time.Location{time.UTC, time.Local}, func(zone *time.Location) bool {
		day := func(t time.Time) time.Time { return readTime(t.In(zone).Format(time.DateOnly)) }
		return b.Sub(a) == day(l.began).Sub(day(l.recorded))
	})
}

// readTime parses a date, a time or a Unix timestamp. It returns the zero time for any other text.
func readTime(text string) time.Time {
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= 1e12 && n < 2e12 {
		return time.UnixMilli(int64(n))
	} else if err == nil && n >= 1e9 && n < 2e9 {
		return time.Unix(int64(n), 0)
	}
	if _, date, hasWeekday := strings.Cut(text, "day, "); hasWeekday {
		text = date
	}
	if strings.Contains(text, ":") {
		text = strings.Replace(text, " ", "T", 1)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, "January 2, 2006", "2 January 2006"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}

// Renew returns a recorded value with the new ids in place of the recorded ones.
func (l *Likeness) Renew(v any) any { return walk.MapTexts(v, nil, l.renew) }

func (l *Likeness) renew(text string) string {
	if len(l.ids) == 0 {
		return text
	}
	return l.tokens.ReplaceAllStringFunc(text, func(token string) string {
		if id, ok := l.ids[token]; ok {
			return id
		}
		return token
	})
}

// Passed lists the differences that were tolerated, each as "OLD is now NEW".
func (l *Likeness) Passed() (pairs []string) {
	for _, found := range []map[string]string{l.passed, l.ids} {
		for _, was := range slices.Sorted(maps.Keys(found)) {
			pairs = append(pairs, was+" is now "+found[was])
		}
	}
	return pairs
}
