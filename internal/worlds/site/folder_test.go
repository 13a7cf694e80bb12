//go:build unix

package site

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// A watched is a scratch folder with one observer, called files.
type watched struct {
	*Site
	t    *testing.T
	last world.State
}

func watch(t *testing.T, options, setup string, files ...file) *watched {
	t.Helper()
	p := Part{Object: object(options).With("folder", "."), Name: "files", kind: "folder", Timeout: time.Minute}
	w := &watched{Site: must((&Settings{observers: []Part{p}, files: files}).SetUp(t.Context(), Extras{})), t: t}
	t.Cleanup(func() { must(0, w.Close()) })
	w.after(setup)
	must(0, w.EndTurn(t.Context()))
	return w
}

// after runs a script, and lists the files that it changed.
func (w *watched) after(script string) string {
	w.t.Helper()
	cmd := exec.CommandContext(testenv.Context(w.t), "sh", "-ec", script)
	cmd.Dir, cmd.Env = w.scratch, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.t.TempDir()}
	if out, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %v: %s", script, err, out)
	}
	state := must(w.Observe(w.t.Context()))
	changed := slices.Sorted(value.DifferingKeys(w.last.Object("files"), state.Object("files")))
	w.last = state
	return strings.Join(changed, " ")
}

// expect takes scripts, each followed by the files that it must change.
func (w *watched) expect(steps ...string) {
	w.t.Helper()
	for step := range slices.Chunk(steps, 2) {
		if got := w.after(step[0]); got != step[1] {
			w.t.Errorf("%s changed %q, want %q", step[0], got, step[1])
		}
	}
}

// settle makes the files old enough for their stamps to be trusted.
const settle = "sleep 0.1"

func TestEveryKindOfChangeToAFolderIsSeen(t *testing.T) {
	for _, options := range []string{`{}`, `{"gitignore": true}`} {
		watch(t, options, `mkdir -p empty src/deep; echo one >src/deep/a; printf '\0a' >blob; ln -s blob link; touch -r src/deep/a ../time`).expect(
			settle, "",
			"echo two >src/deep/a; touch -r ../time src/deep/a;"+settle, "src/deep/a",
			"chmod +x src/deep/a", "src/deep/a",
			`printf '\0b' >blob`, "blob",
			"ln -sf other link", "link",
			"rmdir empty", "empty",
			"mkdir empty", "empty",
			"touch empty/x", "empty/x",
			"mkdir -p new/inner", "new/inner",
			"touch new/inner/x", "new/inner new/inner/x",
			"rm -r src; echo text >src", "src src/deep/a",
			"rm src; mkdir src; touch src/b", "src src/b",
			"mv new moved", "moved/inner/x new/inner/x",
		)
	}
}

func TestAnUnchangedFileIsNotReadAgain(t *testing.T) {
	w := watch(t, `{}`, "for i in $(seq 500); do echo $i >f$i; done;"+settle)
	// Reading a file takes some twenty allocations, and its stamp one.
	if n := testing.AllocsPerRun(3, func() { must(w.Observe(t.Context())) }); n > 4*500 {
		t.Errorf("observing 500 unchanged files took %v allocations", n)
	}
}

func TestAWriteThatLeavesTheStampIsSeenAtTheEndOfTheTurn(t *testing.T) {
	w := watch(t, `{}`, "echo abc >a")
	file := must(os.OpenFile(w.path("a"), os.O_RDWR, 0))
	defer file.Close()
	mapped := must(unix.Mmap(int(file.Fd()), 0, 4, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
	defer func() { must(0, unix.Munmap(mapped)) }()
	mapped[0] = 'x'
	w.expect(settle, "a")
	mapped[1] = 'y'
	must(0, w.EndTurn(t.Context()))
	w.expect("true", "a")
}

func TestGitignoreIsHonouredAsItWasAtTheStart(t *testing.T) {
	const repository = `mkdir -p build sub gen; printf '*.log\n!keep.log\r\n/build/\ngen/**\n!gen/keep\nv[!0]\n.env\n' >.gitignore; echo '*.tmp' >sub/.gitignore
		touch a.py old.log tracked.log build/tracked; git init -q; git add -f a.py tracked.log build/tracked`
	w := watch(t, `{"gitignore": true, "exclude": ".git", "include": "build/reports"}`, repository, file{path: ".env"}, file{path: "__pycache__/a.pyc"})
	w.expect(
		"echo x | tee old.log sub/new.log build/new sub/a.tmp gen/a v1 __pycache__/a.pyc; mkdir -p .pytest_cache/v sub/__pycache__", "",
		"echo x | tee keep.log a.tmp gen/keep v0", "a.tmp gen/keep keep.log v0",
		"echo x | tee tracked.log build/tracked .env", ".env build/tracked tracked.log",
		"mkdir build/reports; touch build/reports/r", "build/reports/r",
		"echo '*' >.gitignore; touch hidden", ".gitignore hidden",
		"mkdir d; echo '*' >d/.gitignore; touch d/x", "d/.gitignore d/x",
		"git rm -qf --cached tracked.log; echo y >tracked.log", "tracked.log",
		"git update-index --assume-unchanged a.py; echo a.py >.git/info/exclude; echo y >a.py", "a.py",
		"git config core.fsmonitor 'touch ran'", "",
		"rm -r build", "build/reports/r build/tracked",
	)
	if ignored := w.last.Object("files:ignored"); !ignored.Has("old.log") || !ignored.Has("sub/__pycache__") || ignored.Has("build/new") {
		t.Errorf("the ledger has %s", ignored)
	}
	watch(t, `{"exclude": ".git"}`, repository).expect("echo x >old.log", "old.log")
}
