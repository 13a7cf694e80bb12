package schema

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/proctor/proctor/internal/eval/match"
	"github.com/proctor/proctor/value"
)

// describeRule finishes a sentence about an argument. The library's own words repeat the
// value in a spelling of theirs (1,234,567), in which a secret would not be found.
func describeRule(broken jsonschema.ErrorKind) string {
	switch k := broken.(type) {
	case *kind.Minimum:
		return " must be at least " + decimal(k.Want)
	case *kind.Maximum:
		return " must be at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return " must be more than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return " must be less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return " must be a multiple of " + decimal(k.Want)
	case *kind.MinLength:
		return fmt.Sprintf(" must have %d or more characters", k.Want)
	case *kind.MaxLength:
		return fmt.Sprintf(" must have %d or fewer characters", k.Want)
	case *kind.Pattern:
		return " must match /" + k.Want + "/"
	}
	return ": " + broken.LocalizedString(message.NewPrinter(language.English))
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return r.FloatString(digits)
}

// hugeNumbers refuses a number such as 1e999999999, on which the library panics.
func hugeNumbers(v any, path []string) []Violation {
	const maxExponent = 9999
	if n, ok := v.(value.Number); ok {
		_, exponent, _ := strings.Cut(strings.ToLower(string(n)), "e")
		// Atoi gives 0 where there is no exponent and saturates on a huge one.
		if e, _ := strconv.Atoi(exponent); e > maxExponent || e < -maxExponent || len(n) > maxExponent {
			return []Violation{{Path: path, Message: subject(path) + " is a number out of all range"}}
		}
	}
	var list []Violation
	members, _ := match.Members(v)
	for key, item := range members.All() {
		if _, isText := item.(string); !isText {
			list = append(list, hugeNumbers(item, append(slices.Clip(path), key))...)
		}
	}
	return list
}
