package manual_test

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var link = regexp.MustCompile(`\]\(([^)\s]+)\)`)

// links gives the targets within the checkout, as paths from it.
func (p page) links() []string {
	var targets []string
	for _, found := range link.FindAllStringSubmatch(span.ReplaceAllString(p.prose, ""), -1) {
		switch target := found[1]; {
		case strings.HasPrefix(target, "#"):
			targets = append(targets, p.name+target)
		case !strings.Contains(target, "://"):
			targets = append(targets, path.Join(path.Dir(p.name), target))
		}
	}
	return targets
}

func TestLinksResolve(t *testing.T) {
	pages := manual(t)
	anchors := map[string][]string{}
	for _, p := range pages {
		anchors[p.name] = p.anchors
	}
	for _, p := range pages {
		for _, target := range p.links() {
			file, anchor, anchored := strings.Cut(target, "#")
			if _, err := os.Stat(path.Join(checkout, file)); err != nil || anchored && !slices.Contains(anchors[file], anchor) {
				t.Errorf("%s links to %s, which is not there", p.name, target)
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	pages := manual(t)
	readme := pages[len(pages)-1]
	for _, p := range pages[:len(pages)-1] {
		if !slices.Contains(readme.links(), p.name) {
			t.Errorf("%s has no link to %s", readme.name, p.name)
		}
	}
}
