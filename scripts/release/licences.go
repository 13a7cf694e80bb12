package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)

// licences collects the licence texts of everything that is linked into the commands.
func (t target) licences(commands string) ([]byte, error) {
	modules, err := t.goCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\n{{end}}{{end}}", commands)
	if err != nil {
		return nil, err
	}
	root, err := t.goCommand("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	for _, line := range slices.Compact(slices.Sorted(strings.Lines("Go\t" + root + "\n" + modules + "\n"))) {
		name, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if err := appendTerms(&out, name, dir); err != nil {
			return nil, err
		}
	}
	page, err := os.ReadFile("web/dist/app.js")
	banner, _, _ := bytes.Cut(page, []byte("*/"))
	fmt.Fprintf(&out, "==== The web page\n\n%s\n", bytes.TrimPrefix(banner, []byte("/*! ")))
	return out.Bytes(), err
}

func appendTerms(out *bytes.Buffer, name, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	before := out.Len()
	for _, entry := range entries {
		if !entry.IsDir() && licenceFile.MatchString(entry.Name()) {
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "==== %s: %s\n\n%s\n", name, entry.Name(), text)
		}
	}
	if out.Len() == before {
		return fmt.Errorf("%s has no licence file, so it cannot be shipped", name)
	}
	return nil
}
