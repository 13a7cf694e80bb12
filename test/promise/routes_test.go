package promise

import (
	"encoding/json"
	"testing"
)

// routes has a line for each of the page's routes, each parameter, and each word that a
// parameter takes. The page gets its types from the same file, so it compiles only if it
// handles each route there and reads no other parameter or word.
func routes(t *testing.T) (lines []string) {
	var file struct {
		Pages, Texts map[string]string
		Words        map[string]map[string]bool
	}
	if err := json.Unmarshal(read(t, "../../web/src/routes.json"), &file); err != nil {
		t.Fatal(err)
	}
	for page := range file.Pages {
		lines = append(lines, "route #/"+page)
	}
	for name := range file.Texts {
		lines = append(lines, "route ?"+name)
	}
	for name, words := range file.Words {
		lines = append(lines, "route ?"+name)
		for word := range words {
			lines = append(lines, "route ?"+name+"="+word)
		}
	}
	return lines
}
