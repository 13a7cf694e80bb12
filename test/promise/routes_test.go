package promise

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// The ways in which the page's source reads its address.
var (
	pageRead  = regexp.MustCompile(`\bpage === "(\w*)"`)
	paramRead = regexp.MustCompile(`(?:\bparams\.get\(|\b(?:whole|oneOf)\(route, )"(\w+)"(?:\) === "(\w+)"|, (\w+)\))?`)
	wordList  = regexp.MustCompile(`\bconst (\w+) = \[("\w+"(?:,\s*"\w+")*)\]`)
	word      = regexp.MustCompile(`\w+`)
)

// routes has a line for each of the page's routes, each parameter, and each word
// that a parameter takes.
func routes(t *testing.T) (lines []string) {
	const src = "../../web/src/"
	var all strings.Builder
	err := fs.WalkDir(os.DirFS(src), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all.Write(read(t, src+name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range pageRead.FindAllSubmatch(read(t, src+"shell/App.tsx"), -1) {
		lines = append(lines, "route #/"+string(m[1]))
	}
	for _, facet := range wordsOf(string(read(t, src+"picker/catalog.ts")), "keys") {
		lines = append(lines, "route ?"+facet)
	}
	for _, m := range paramRead.FindAllStringSubmatch(all.String(), -1) {
		lines = append(lines, "route ?"+m[1])
		for _, choice := range append(word.FindAllString(m[2], -1), wordsOf(all.String(), m[3])...) {
			lines = append(lines, "route ?"+m[1]+"="+choice)
		}
	}
	return lines
}

// wordsOf returns the texts in the constant list of that name.
func wordsOf(source, name string) []string {
	for _, m := range wordList.FindAllStringSubmatch(source, -1) {
		if m[1] == name {
			return word.FindAllString(m[2], -1)
		}
	}
	return nil
}
