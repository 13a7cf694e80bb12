// Release builds the archives, wheels and npm packages of a release, and their checksums.
//
//	go run ./scripts/release [-out DIR] [OS/ARCH ...]
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A target is a platform, with the names that Go, pip and npm have for it.
type target struct{ system, arch, wheelTags, npmSystem, npmArch string }

// The Linux build is static, so it fits both C libraries. Go itself needs macOS 12.
var targets = map[string]target{
	"linux/amd64":   {"linux", "amd64", "manylinux_2_17_x86_64.musllinux_1_1_x86_64", "linux", "x64"},
	"linux/arm64":   {"linux", "arm64", "manylinux_2_17_aarch64.musllinux_1_1_aarch64", "linux", "arm64"},
	"darwin/amd64":  {"darwin", "amd64", "macosx_12_0_x86_64", "darwin", "x64"},
	"darwin/arm64":  {"darwin", "arm64", "macosx_12_0_arm64", "darwin", "arm64"},
	"windows/amd64": {"windows", "amd64", "win_amd64", "win32", "x64"},
}

// A build is what goes into each package of one target.
type build struct {
	target
	// version is the one that the go command took from the tag or the commit.
	version            string
	programs, licences files
}

// A packer returns the name and the content of one kind of package.
type packer func(build) (string, []byte, error)

func main() {
	log.SetFlags(0)
	out := flag.String("out", "dist", "the folder for the packages")
	wheelOnly := flag.Bool("wheel-only", false, "build just the wheel for this machine, as pip needs")
	flag.Parse()
	names, packers := flag.Args(), []packer{archive, wheel, npmPackage}
	if *wheelOnly {
		names, packers = []string{runtime.GOOS + "/" + runtime.GOARCH}, []packer{wheel}
	} else if len(names) == 0 {
		names = slices.Sorted(maps.Keys(targets))
	}
	sums, err := release(*out, names, packers)
	if err == nil && !*wheelOnly {
		err = os.WriteFile(filepath.Join(*out, "SHA256SUMS"), sums, 0o644)
	}
	if err != nil {
		log.Fatal("release: ", err)
	}
}

// release writes the packages, and returns their checksums.
func release(out string, names []string, packers []packer) (sums []byte, _ error) {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return nil, err
	}
	for _, name := range names {
		t, known := targets[name]
		if !known {
			return nil, fmt.Errorf("%q is none of %s", name, strings.Join(slices.Sorted(maps.Keys(targets)), ", "))
		}
		b, err := t.compile()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, pack := range packers {
			file, content, err := pack(b)
			if err == nil {
				err = os.WriteFile(filepath.Join(out, file), content, 0o644)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), file)
			fmt.Println(filepath.Join(out, file))
		}
	}
	return sums, nil
}

func (t target) goCommand(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+t.system, "GOARCH="+t.arch, "CGO_ENABLED=0"), os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func (t target) compile() (build, error) {
	b := build{target: t, programs: files{}, licences: files{}}
	stage, err := os.MkdirTemp("", "proctor-release-")
	if err != nil {
		return b, err
	}
	defer os.RemoveAll(stage)
	commands, program := "./cmd/...", "proctor"
	if t.system == "windows" {
		// Windows has no desktop world, so proctor-lab is not built for it.
		commands, program = "./cmd/proctor", "proctor.exe"
	}
	if _, err := t.goCommand("build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", stage+string(filepath.Separator), commands); err != nil {
		return b, err
	}
	if err := b.programs.read(stage, "*"); err != nil {
		return b, err
	}
	for name, f := range b.programs {
		b.programs[name] = file{content: f.content, executable: true}
	}
	info, err := buildinfo.Read(bytes.NewReader(b.programs[program].content))
	if err != nil {
		return b, err
	}
	b.version = info.Main.Version
	others, err := t.licences(commands)
	if err != nil {
		return b, err
	}
	b.licences["THIRD-PARTY-LICENSES.txt"] = file{content: others}
	return b, b.licences.read(".", "LICENSE", "NOTICE.md")
}

// archive packs the programs with the manual.
func archive(b build) (string, []byte, error) {
	name, manual := "proctor-"+b.system+"-"+b.arch, files{}
	if err := manual.read(".", "README.md", "docs/*.*", "docs/*/*"); err != nil {
		return "", nil, err
	}
	all := files{}
	all.add(name, b.programs, b.licences, manual)
	if b.system == "windows" {
		content, err := all.zip()
		return name + ".zip", content, err
	}
	content, err := all.tarball()
	return name + ".tar.gz", content, err
}
