package controlplane

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryCodeThatIsRefusedWithIsListed(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	found := 0
	for _, file := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range regexp.MustCompile(`Refuse\("(\w+)"`).FindAllSubmatch(source, -1) {
			if found++; !slices.Contains(codes, string(m[1])) {
				t.Errorf("%s refuses with %s, which codes lacks", file, m[1])
			}
		}
	}
	if found == 0 {
		t.Error("no refusal was found in the source")
	}
}
