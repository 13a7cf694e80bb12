package workspace

import (
	"path"
	"slices"
	"strings"
)

// Test runners find their files by these names, and in these folders.
var (
	testNames   = []string{"test_*", "*_test.*", "*.test.*", "*.spec.*", "*_spec.*"}
	testFolders = []string{"test", "tests", "__tests__"}
)

// isTest reports whether a file is one of the project's own tests. Those of installed packages are not.
func isTest(file string) bool {
	parts := strings.Split(file, "/")
	foreign := func(part string) bool {
		return part == "node_modules" || part == "site-packages" || strings.HasPrefix(part, ".")
	}
	named := func(pattern string) bool {
		fits, _ := path.Match(pattern, path.Base(file)) // The patterns are well formed.
		return fits
	}
	holdsTests := func(part string) bool { return slices.Contains(testFolders, part) }
	return !slices.ContainsFunc(parts, foreign) && (slices.ContainsFunc(testNames, named) || slices.ContainsFunc(parts, holdsTests))
}

// findTests returns the arguments with which find picks files by the same names and folders.
func findTests() string {
	return "-name '" + strings.Join(testNames, "' -o -name '") + "' -o -path '*/" + strings.Join(testFolders, "/*' -o -path '*/") + "/*'"
}
