// Release builds the archives of a release, and their checksums.
//
//	go run ./scripts/release [-out DIR] [OS/ARCH ...]
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(*out, targets); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(out string, targets []string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, name := range targets {
		system, arch, ok := strings.Cut(name, "/")
		if !ok {
			return fmt.Errorf("%q is not OS/ARCH, such as linux/amd64", name)
		}
		file, content, err := target{system, arch}.archive()
		if err == nil {
			err = os.WriteFile(filepath.Join(out, file), content, 0o644)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), file)
		fmt.Println(filepath.Join(out, file))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

type target struct{ system, arch string }

func (t target) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+t.system, "GOARCH="+t.arch, "CGO_ENABLED=0"), os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

// archive returns the name and the content of the target's archive.
func (t target) archive() (string, []byte, error) {
	stage, err := os.MkdirTemp("", "proctor-release-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	name := "proctor-" + t.system + "-" + t.arch
	if err := t.lay(filepath.Join(stage, name)); err != nil {
		return "", nil, err
	}
	var out bytes.Buffer
	if t.system == "windows" {
		err = writeZip(&out, os.DirFS(stage))
		return name + ".zip", out.Bytes(), err
	}
	err = writeTarball(&out, os.DirFS(stage))
	return name + ".tar.gz", out.Bytes(), err
}

// lay puts all that the archive holds into dir.
func (t target) lay(dir string) error {
	commands := "./cmd/..."
	if t.system == "windows" {
		// There is no desktop world there, and so no use for the lab.
		commands = "./cmd/proctor"
	}
	if _, err := t.goCommand("build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", dir+string(filepath.Separator), commands); err != nil {
		return err
	}
	licences, err := t.licences(commands)
	if err != nil {
		return err
	}
	files := map[string][]byte{"THIRD-PARTY-LICENSES.txt": licences}
	for _, name := range []string{"README.md", "LICENSE", "NOTICE.md"} {
		if files[name], err = os.ReadFile(name); err != nil {
			return err
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs"))
}
