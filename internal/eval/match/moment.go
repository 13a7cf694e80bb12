package match

import (
	"math"
	"strings"
	"time"

	"github.com/proctor/proctor/value"
)

// SameMoment reports whether two values are times less than a minute apart, like the timestamps of two
// consecutive writes. A time is an ISO 8601 text, or Unix seconds or milliseconds between 2001 and 2096.
func SameMoment(a, b any) bool {
	x, ok1 := seconds(a)
	y, ok2 := seconds(b)
	return ok1 && ok2 && math.Abs(x-y) < 60
}

func seconds(v any) (float64, bool) {
	if number, ok := v.(value.Number); ok {
		n, _ := number.Float64()
		if n > 1e12 {
			n /= 1000
		}
		return n, 1e9 < n && n < 4e9
	}
	const layout = "2006-01-02T15:04:05"
	text, _ := v.(string)
	t, err := time.Parse(layout, strings.Replace(text[:min(len(text), len(layout))], " ", "T", 1))
	return float64(t.Unix()), err == nil
}
