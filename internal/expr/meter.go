package expr

import (
	"go.starlark.net/syntax"

	metering "github.com/proctor/proctor/internal/meter"
)

type meter = metering.Meter

const meterName = metering.Name

var meterBuiltin = metering.Builtin

// meterSteps comes last among the rewrites of an expression, since it hides the
// shapes that the others look for.
func meterSteps(tree syntax.Expr) {
	keepDigits(tree)
	metering.Rewrite(tree)
}
