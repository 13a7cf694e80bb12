package expr

import (
	"errors"
	"slices"
	"strings"

	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/starview"
)

// This file reads the texts that are written in an expression, so that one which
// makes it always true, or names nothing, can be found before it passes an agent.

func parse(source string) (syntax.Expr, error) {
	return options.ParseExpr("", parenthesized(source), 0)
}

// parenthesized lets an expression run over several lines, and end in a comment. It
// gives all lines one ending, so that they are counted as the parser counts them.
func parenthesized(source string) string {
	return "(" + lineEndings.Replace(source) + "\n)"
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

var options = &syntax.FileOptions{Set: true}

func withoutParens(e syntax.Expr) syntax.Expr {
	if paren, ok := e.(*syntax.ParenExpr); ok {
		return withoutParens(paren.X)
	}
	return e
}

// refuseConstantCondition refuses a bare tuple and `x == a or "b"`, whose truth does not depend on the comparison that was meant.
func refuseConstantCondition(tree syntax.Expr) error {
	if _, ok := withoutParens(tree).(*syntax.TupleExpr); ok {
		return errors.New("a comma makes a tuple, which is always true; join conditions with `and`, or write a list in []")
	}
	for _, e := range starview.NodesOf[*syntax.BinaryExpr](tree) {
		left, _ := withoutParens(e.X).(*syntax.BinaryExpr)
		if right, ok := withoutParens(e.Y).(*syntax.Literal); ok && (e.Op == syntax.OR || e.Op == syntax.AND) && left != nil && isComparison(left) {
			return errors.New("`" + e.Op.String() + " " + right.Raw + "` compares nothing; repeat the comparison, or write `x in [a, b]`")
		}
	}
	return nil
}

// IsConstant reports whether the expression is one text or number, as it is when
// it was put in quotes twice.
func (e *Expr) IsConstant() bool {
	_, ok := withoutParens(e.tree()).(*syntax.Literal)
	return ok
}

func (e *Expr) tree() syntax.Expr {
	tree, _ := parse(e.Source) // it was parsed before
	return tree
}

func textsIn(tree syntax.Node) (texts []string) {
	for _, literal := range starview.NodesOf[*syntax.Literal](tree) {
		if literal.Token == syntax.STRING {
			texts = append(texts, literal.Value.(string))
		}
	}
	return texts
}

// Texts returns the texts that are written in the expression.
func (e *Expr) Texts() []string { return e.texts }

// Regexps returns the texts that the expression gives to `matches` as regular expressions.
func (e *Expr) Regexps() (texts []string) {
	for _, call := range starview.NodesOf[*syntax.CallExpr](e.tree()) {
		if isName(call.Fn, "matches") && len(call.Args) > 0 {
			texts = append(texts, textsIn(call.Args[0])...)
		}
	}
	return texts
}

// LookedUp returns the keys that the expression reads with `get` or tests with `in`, since
// neither raises an error for a misspelt one.
func (e *Expr) LookedUp(scope *Scope) (keys []string) {
	if len(e.texts) == 0 {
		return nil
	}
	for _, call := range starview.NodesOf[*syntax.CallExpr](e.tree()) {
		if callee(call) == ".get" && len(call.Args) > 0 {
			keys = append(keys, literalTexts(call.Args[0])...)
		}
	}
	// Only running it shows whether `in` looks into a dict or into a text.
	compared := comparisons{keys: map[string]bool{}}
	_, _ = e.run(scope, &compared) // The check itself reports an error.
	return append(keys, slices.DeleteFunc(slices.Clone(e.texts), func(text string) bool { return !compared.keys[text] })...)
}

// Respelt returns a copy of the expression in which the string literal from is replaced by to.
func (e *Expr) Respelt(from, to string) *Expr {
	quoted := syntax.Quote(to, false)
	respelt, err := CompileWith(strings.NewReplacer(syntax.Quote(from, false), quoted, "'"+from+"'", quoted).Replace(e.Source), e.names, e.bound)
	if err != nil {
		return e
	}
	return respelt
}

// Reads reports whether the expression has the word as a name, a field or a text.
func (e *Expr) Reads(word string) bool {
	return slices.Contains(e.words, word) || slices.Contains(e.texts, word)
}

// ReadsFrom reports whether the expression reads a field of a name, as `before.orders` does.
func (e *Expr) ReadsFrom(name, field string) bool {
	return slices.ContainsFunc(starview.Nodes(e.tree()), func(n syntax.Node) bool { return isName(fieldOf(n, field), name) })
}

// FieldsOf returns the fields of one of the scope's names that the expression reads as
// `name.field` or `name["field"]`, and whether it also uses the name in some other way.
func (e *Expr) FieldsOf(name string) (fields []string, otherwise bool) {
	if !slices.Contains(e.names, name) {
		return nil, false
	}
	var visit func(n syntax.Node) bool
	visit = func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.DotExpr:
			if isName(n.X, name) {
				fields = append(fields, n.Name.Name)
			} else {
				// The name after the dot is some other value's field.
				syntax.Walk(n.X, visit)
			}
			return false
		case *syntax.IndexExpr:
			if keys := literalTexts(n.Y); isName(n.X, name) && len(keys) == 1 {
				fields = append(fields, keys[0])
				return false
			}
		}
		otherwise = otherwise || isName(n, name)
		return true
	}
	syntax.Walk(e.tree(), visit)
	return fields, otherwise
}

func namesIn(tree syntax.Node) (names []string) {
	for _, name := range starview.NodesOf[*syntax.Ident](tree) {
		names = append(names, name.Name)
	}
	return names
}

// Compared returns the string literals that the expression compares with a field of a list's
// items, such as "refund" in `[c.tool == "refund" for c in calls]`. A literal that only has
// to match part of the field, as with startswith or a key lookup, is returned in parts.
func (e *Expr) Compared(list, field string) (whole, parts []string) {
	tree := e.tree()
	// items are the names of the list, and of the variables that run over it.
	items := []string{list}
	var fromList func(x syntax.Node) bool
	fromList = func(x syntax.Node) bool {
		switch x := x.(type) {
		case *syntax.ParenExpr:
			return fromList(x.X)
		case *syntax.SliceExpr:
			return fromList(x.X)
		case *syntax.IndexExpr:
			return textsIn(x.Y) == nil && fromList(x.X)
		case *syntax.Comprehension:
			return fromList(x.Body)
		case *syntax.CallExpr:
			return isName(x.Fn, "enumerate", "reversed", "sorted", "list") && len(x.Args) > 0 && fromList(x.Args[0])
		}
		return isName(x, items...)
	}
	var others []string
	for _, clause := range starview.NodesOf[*syntax.ForClause](tree) {
		if fromList(clause.X) {
			items = append(items, namesIn(clause.Vars)...)
		} else {
			others = append(others, namesIn(clause.Vars)...)
		}
	}
	// A variable that also runs over something else could be either.
	items = slices.DeleteFunc(items, func(name string) bool { return slices.Contains(others, name) })

	var isField func(x syntax.Expr) bool
	isField = func(x syntax.Expr) bool {
		if item := fieldOf(withoutParens(x), field); item != nil {
			return fromList(item)
		}
		switch x := withoutParens(x).(type) {
		case *syntax.Comprehension:
			return isField(x.Body)
		case *syntax.SliceExpr:
			_, ofList := withoutParens(x.X).(*syntax.Comprehension)
			return ofList && isField(x.X)
		case *syntax.CallExpr:
			if method, ok := x.Fn.(*syntax.DotExpr); ok && isName(method.Name, "lower", "strip") {
				return isField(method.X)
			}
			return isName(x.Fn, "set", "sorted", "list") && len(x.Args) > 0 && isField(x.Args[0])
		}
		return false
	}
	syntax.Walk(tree, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.BinaryExpr:
			switch {
			case !isComparison(n):
			case isField(n.X):
				whole = append(whole, literalTexts(n.Y)...)
			case isField(n.Y) && fieldOf(withoutParens(n.Y), field) != nil && n.Op != syntax.EQL && n.Op != syntax.NEQ:
				parts = append(parts, literalTexts(n.X)...)
			case isField(n.Y):
				whole = append(whole, literalTexts(n.X)...)
			}
		case *syntax.CallExpr:
			if method, ok := n.Fn.(*syntax.DotExpr); ok && len(n.Args) > 0 && isField(method.X) && isName(method.Name, "startswith", "endswith", "count", "index", "get") {
				parts = append(parts, literalTexts(n.Args[0])...)
			}
		}
		return true
	})
	return whole, parts
}

// literalTexts returns the string literals of x, which is either one literal or a list or tuple of them.
func literalTexts(x syntax.Expr) (texts []string) {
	var items []syntax.Expr
	switch x := withoutParens(x).(type) {
	case *syntax.Literal:
		return textsIn(x)
	case *syntax.ListExpr:
		items = x.List
	case *syntax.TupleExpr:
		items = x.List
	}
	for _, item := range items {
		texts = append(texts, literalTexts(item)...)
	}
	return texts
}

// fieldOf returns x if n is x.field, x["field"] or x.get("field"), and else nil.
func fieldOf(n syntax.Node, field string) syntax.Expr {
	switch n := n.(type) {
	case *syntax.DotExpr:
		if n.Name.Name == field {
			return n.X
		}
	case *syntax.IndexExpr:
		if slices.Equal(literalTexts(n.Y), []string{field}) {
			return n.X
		}
	case *syntax.CallExpr:
		if method, ok := n.Fn.(*syntax.DotExpr); ok && method.Name.Name == "get" && len(n.Args) > 0 && slices.Equal(literalTexts(n.Args[0]), []string{field}) {
			return method.X
		}
	}
	return nil
}

func isName(n syntax.Node, names ...string) bool {
	ident, ok := n.(*syntax.Ident)
	return ok && slices.Contains(names, ident.Name)
}
