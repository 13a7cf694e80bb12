package starview

import "go.starlark.net/syntax"

// useListEnds rewrites each lookup whose result is only appended to or measured,
// either at once or through a function's variable that has no other use.
func useListEnds(nodes []syntax.Node) {
	ends := endUses(nodes)
	for _, n := range nodes {
		if def, ok := n.(*syntax.DefStmt); ok {
			followVariables(Nodes(def), ends)
		}
	}
	for e := range ends {
		switch e := e.(type) {
		case *syntax.IndexExpr:
			e.X = Call(endsName, e.X)
		case *syntax.CallExpr:
			if m, ok := e.Fn.(*syntax.DotExpr); ok && (m.Name.Name == "get" || m.Name.Name == "setdefault") {
				m.X = Call(endsName, m.X)
			}
		}
	}
}

// endUses returns each x of x.append(y), x.extend(y), x += y and len(x).
func endUses(nodes []syntax.Node) map[syntax.Expr]bool {
	ends := map[syntax.Expr]bool{}
	var measured []syntax.Expr
	lenNames := 0
	for _, n := range nodes {
		switch n := n.(type) {
		case *syntax.Ident:
			if n.Name == "len" {
				lenNames++
			}
		case *syntax.AssignStmt:
			if n.Op == syntax.PLUS_EQ {
				ends[n.LHS] = true
			}
		case *syntax.CallExpr:
			if m, ok := n.Fn.(*syntax.DotExpr); ok && (m.Name.Name == "append" || m.Name.Name == "extend") {
				ends[m.X] = true
			} else if name, ok := n.Fn.(*syntax.Ident); ok && name.Name == "len" && len(n.Args) == 1 {
				measured = append(measured, n.Args[0])
			}
		}
	}
	// A program that uses the name len other than by calling it may have given it another meaning.
	if lenNames == len(measured) {
		for _, x := range measured {
			ends[x] = true
		}
	}
	return ends
}

// followVariables adds to ends what a function assigns to a variable whose every use is in ends.
func followVariables(function []syntax.Node, ends map[syntax.Expr]bool) {
	assigned, otherUses := map[*syntax.Ident]syntax.Expr{}, map[string]bool{}
	for _, n := range function {
		switch n := n.(type) {
		case *syntax.AssignStmt:
			if name, ok := n.LHS.(*syntax.Ident); ok && n.Op == syntax.EQ {
				assigned[name] = n.RHS
			}
		case *syntax.Ident:
			if assigned[n] == nil && !ends[n] {
				otherUses[n.Name] = true
			}
		}
	}
	for name, v := range assigned {
		if !otherUses[name.Name] {
			ends[v] = true
		}
	}
}
