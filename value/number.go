package value

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

// A Number is a JSON number as it was written.
type Number = json.Number

// CompareNumbers orders two numbers by their exact value, however many digits they
// have: -1, 0 or +1.
func CompareNumbers(a, b Number) int {
	if a == b {
		return 0
	}
	x, y := parseDecimal(a), parseDecimal(b)
	if x.sign != y.sign {
		return cmp.Compare(x.sign, y.sign)
	}
	return x.sign * cmp.Or(cmp.Compare(x.point, y.point), strings.Compare(x.digits, y.digits))
}

// A decimal is sign × 0.digits × 10^point, with no zero at either end of
// digits. Unlike a big.Rat, it costs nothing to make from 1e999999999.
type decimal struct {
	sign   int
	digits string
	point  int64
}

func parseDecimal(n Number) decimal {
	text, negative := strings.CutPrefix(strings.ToLower(string(n)), "-")
	mantissa, exponent, _ := strings.Cut(text, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return decimal{}
	}
	// ParseInt gives 0 where there is no exponent and saturates on a huge one.
	shift, _ := strconv.ParseInt(exponent, 10, 48)
	d := decimal{sign: 1, digits: strings.TrimRight(digits, "0"), point: shift + int64(len(digits)-len(fraction))}
	if negative {
		d.sign = -1
	}
	return d
}

// Int returns v as an integer, if it is a number with a whole value that an
// int64 holds: 3, 3.0 and 3e0 all are.
func Int(v any) (int64, bool) {
	n, ok := v.(Number)
	if !ok {
		return 0, false
	}
	if i, err := n.Int64(); err == nil {
		return i, true
	}
	d := parseDecimal(n)
	zeros := d.point - int64(len(d.digits))
	if zeros < 0 || d.point > 19 {
		return 0, false
	}
	sign := "+0"
	if d.sign < 0 {
		sign = "-0"
	}
	i, err := strconv.ParseInt(sign+d.digits+strings.Repeat("0", int(zeros)), 10, 64)
	if err != nil {
		return 0, false
	}
	return i, true
}
