package expr

import (
	"regexp"
	"slices"

	"go.starlark.net/syntax"

	"github.com/proctor/proctor/internal/eval/starview"
)

// A number that an expression only passes on keeps its digits: 3.10 stays 3.10
// as a placeholder's value, inside a list, and in str(), format() and %s. This file
// finds the parts of an expression that lead to those places, and has them read
// numbers as they were written. All other parts compute with ordinary floats.

// A digitKeeper rewrites one expression.
type digitKeeper struct {
	// passedOn has the identifiers that are used where the digits must be kept.
	passedOn      map[*syntax.Ident]bool
	loopVariables []string
}

// keepDigits rewrites an expression that is in parentheses, once its dots have become
// fields. names are those of its scope.
func keepDigits(tree syntax.Expr, names []string) {
	k := &digitKeeper{passedOn: map[*syntax.Ident]bool{}}
	nodes := starview.Nodes(tree)
	k.keep(&tree)
	for _, n := range nodes {
		for _, e := range printedBy(n) {
			k.keep(e)
		}
	}
	// An inner loop may run over the variable of an outer one, so it comes first.
	for _, n := range slices.Backward(nodes) {
		if c, ok := n.(*syntax.Comprehension); ok {
			k.loops(c)
		}
	}
	// The scope supplies the twins of its own names. Names that are also loop variables are left out.
	k.rename(tree, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(k.loopVariables, name) }))
}

// twinPrefix begins the name of a variable's twin, which has the same value but keeps its digits.
const twinPrefix = "<twin> "

var formatVerb = regexp.MustCompile(`%(?:\([^)]*\))?.`)

// printedBy returns the operands that a node turns into text as they are.
func printedBy(n syntax.Node) (printed []*syntax.Expr) {
	switch n := n.(type) {
	case *syntax.CallExpr:
		if name := callee(n); name == "str" || name == "repr" || name == ".format" {
			for i, arg := range n.Args {
				if named, ok := arg.(*syntax.BinaryExpr); ok && named.Op == syntax.EQ {
					printed = append(printed, &named.Y)
				} else {
					printed = append(printed, &n.Args[i])
				}
			}
		}
	case *syntax.BinaryExpr:
		literal, _ := n.X.(*syntax.Literal)
		if n.Op != syntax.PERCENT || literal == nil || literal.Token != syntax.STRING {
			return nil
		}
		verbs := slices.DeleteFunc(formatVerb.FindAllString(literal.Value.(string), -1), func(verb string) bool { return verb == "%%" })
		computes := func(verb string) bool { return verb[len(verb)-1] != 's' && verb[len(verb)-1] != 'r' }
		if !slices.ContainsFunc(verbs, computes) {
			return []*syntax.Expr{&n.Y}
		}
		if paren, ok := n.Y.(*syntax.ParenExpr); ok {
			tuple, _ := paren.X.(*syntax.TupleExpr)
			for i, verb := range verbs {
				if tuple != nil && i < len(tuple.List) && !computes(verb) {
					printed = append(printed, &tuple.List[i])
				}
			}
		}
	}
	return printed
}

// callee returns the name of the function that is called, with a dot before that of a method.
func callee(call *syntax.CallExpr) string {
	switch fn := call.Fn.(type) {
	case *syntax.Ident:
		return fn.Name
	case *syntax.DotExpr:
		return "." + fn.Name.Name
	}
	return ""
}

// keep makes e give its numbers as they were written, as far as it only passes them on.
func (k *digitKeeper) keep(e *syntax.Expr) {
	var parts []*syntax.Expr
	all := func(list []syntax.Expr) {
		for i := range list {
			parts = append(parts, &list[i])
		}
	}
	switch n := (*e).(type) {
	case *syntax.Ident:
		k.passedOn[n] = true
		*e = starview.Call(starview.AsWrittenName, n)
	case *syntax.ParenExpr:
		parts = append(parts, &n.X)
	case *syntax.DotExpr:
		parts = append(parts, &n.X)
	case *syntax.SliceExpr:
		parts = append(parts, &n.X)
	case *syntax.IndexExpr:
		k.keep(&n.X)
		// Indexing a list variable, such as calls, gives an item that does not keep its digits yet, so it is wrapped too.
		*e = starview.Call(starview.AsWrittenName, n)
	case *syntax.ListExpr:
		all(n.List)
	case *syntax.TupleExpr:
		all(n.List)
	case *syntax.DictExpr:
		all(n.List)
	case *syntax.DictEntry:
		parts = append(parts, &n.Value)
	case *syntax.Comprehension:
		parts = append(parts, &n.Body)
	case *syntax.CondExpr:
		parts = append(parts, &n.True, &n.False)
	case *syntax.BinaryExpr:
		if n.Op == syntax.PLUS || n.Op == syntax.OR || n.Op == syntax.AND {
			parts = append(parts, &n.X, &n.Y)
		}
	case *syntax.CallExpr:
		switch callee(n) {
		case fieldsName, "list", "tuple", "reversed", "enumerate", "zip":
			all(n.Args)
		case "min", "max", "sorted":
			parts = comparePlainly(n)
		case ".get", ".values", ".items":
			parts = append(parts, &n.Fn)
			all(n.Args[min(1, len(n.Args)):])
		}
	}
	for _, part := range parts {
		k.keep(part)
	}
}

// comparePlainly gives a call of min, max or sorted a key function that compares plain
// numbers. It returns the arguments that hold the values to be compared.
func comparePlainly(call *syntax.CallExpr) (values []*syntax.Expr) {
	name := func(name string) syntax.Expr { return &syntax.Ident{NamePos: call.Lparen, Name: name} }
	key := starview.Call(starview.PlainName, name("<item>"))
	var positional, rest []syntax.Expr
	for _, arg := range call.Args {
		spread, _ := arg.(*syntax.UnaryExpr)
		named, _ := arg.(*syntax.BinaryExpr)
		switch {
		case spread != nil && spread.Op == syntax.STARSTAR:
			// The dict may have a key function of its own.
			return nil
		case spread != nil && spread.Op == syntax.STAR:
			rest, values = append(rest, arg), append(values, &spread.X)
		case named == nil || named.Op != syntax.EQ:
			positional = append(positional, arg)
		case isName(named.X, "key"):
			key = &syntax.CallExpr{Fn: named.Y, Args: []syntax.Expr{key}}
		default:
			rest = append(rest, arg)
		}
	}
	lambda := &syntax.LambdaExpr{Lambda: call.Lparen, Params: []syntax.Expr{name("<item>")}, Body: key}
	call.Args = slices.Concat(positional, []syntax.Expr{&syntax.BinaryExpr{Op: syntax.EQ, X: name("key"), Y: lambda}}, rest)
	for i := range positional {
		values = append(values, &call.Args[i])
	}
	return values
}

// loops gives each variable that is passed on a twin which keeps its digits:
// `for v in L` becomes `for <item> in L for v in [<plain>(<item>)] for <v> in [<item>]`.
func (k *digitKeeper) loops(c *syntax.Comprehension) {
	for i := len(c.Clauses) - 1; i >= 0; i-- {
		loop, ok := c.Clauses[i].(*syntax.ForClause)
		if !ok {
			continue
		}
		var names []string
		twins := twinOf(loop.Vars, &names)
		k.loopVariables = append(k.loopVariables, names...)
		renamed := false
		for _, part := range append([]syntax.Node{c.Body}, c.Clauses[i+1:]...) {
			renamed = k.rename(part, names) || renamed
		}
		if renamed {
			k.keep(&loop.X)
			item := func() syntax.Expr { return &syntax.Ident{NamePos: loop.For, Name: "<item>"} }
			once := func(vars, x syntax.Expr) syntax.Node {
				return &syntax.ForClause{For: loop.For, Vars: vars, X: &syntax.ListExpr{List: []syntax.Expr{x}}}
			}
			c.Clauses = slices.Insert(c.Clauses, i+1, once(loop.Vars, starview.Call(starview.PlainName, item())), once(twins, item()))
			loop.Vars = item()
		}
	}
}

// twinOf copies the variables of a loop under the names of their twins, and adds their own to names.
func twinOf(vars syntax.Expr, names *[]string) syntax.Expr {
	var list []syntax.Expr
	switch n := vars.(type) {
	case *syntax.Ident:
		*names = append(*names, n.Name)
		return &syntax.Ident{NamePos: n.NamePos, Name: twinPrefix + n.Name}
	case *syntax.ParenExpr:
		return twinOf(n.X, names)
	case *syntax.TupleExpr:
		list = n.List
	case *syntax.ListExpr:
		list = n.List
	default:
		return &syntax.Ident{Name: "<unused>"}
	}
	twins := &syntax.ListExpr{}
	for _, item := range list {
		twins.List = append(twins.List, twinOf(item, names))
	}
	return twins
}

// rename replaces each passed-on use of the given names below root with the name's twin.
func (k *digitKeeper) rename(root syntax.Node, names []string) (renamed bool) {
	syntax.Walk(root, func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Ident); ok && k.passedOn[name] && slices.Contains(names, name.Name) {
			name.Name, renamed = twinPrefix+name.Name, true
		}
		// A lambda may have a parameter of the same name.
		_, isLambda := n.(*syntax.LambdaExpr)
		return !isLambda
	})
	return renamed
}
