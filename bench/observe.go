//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const observedCalls = 50

// observeRow measures what one more call costs in a workspace with a large repository. That
// is the difference between two trials, and so includes the shell that writes the file.
func (b *bench) observeRow() (result, error) {
	files := b.scaled(20_000)
	r := result{work: "A call that edits one of " + commas(files) + " files"}
	h, err := b.newHome()
	if err != nil {
		return r, err
	}
	defer h.remove()
	if err := makeRepository(h, files); err != nil {
		return r, err
	}
	var one, many, status []sample
	for range b.times {
		s1, err1 := b.editTrial(h, 1)
		s2, err2 := b.editTrial(h, 1+observedCalls)
		s3, err3 := b.metered(h, "git status", "git", "-C", "repository", "status", "--porcelain")
		if err := errors.Join(err1, err2, err3); err != nil {
			return r, err
		}
		one, many, status = append(one, s1), append(many, s2), append(status, s3)
	}
	first, last := medians(one), medians(many)
	each := func(more time.Duration) time.Duration { return max(more/observedCalls, time.Microsecond) }
	call := sample{who: "Proctor, each further call", cpu: each(last.cpu - first.cpu), wall: each(last.wall - first.wall), memory: last.memory}
	r.samples = []sample{call, medians(status), first}
	r.atMost(100, call.wall.Seconds()*1000, "ms added by a call")
	return r, nil
}

// makeRepository commits files of 1 KB, twenty in each folder.
func makeRepository(h home, files int) error {
	for i := range files {
		name := fmt.Sprintf("repository/p%d/m%d/f%d.py", i/1000, i/20, i)
		text := strings.Repeat(fmt.Sprintf("total = add(total, %05d)\n", i), 40)
		if err := errors.Join(os.MkdirAll(filepath.Join(h.dir, filepath.Dir(name)), 0o700), h.write(name, text)); err != nil {
			return err
		}
	}
	return errors.Join(h.write("repository/.gitignore", "*.log\n*.o\nbuild/\n"), h.log("sh", "-ec",
		"cd repository; git init -q; git add .; git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 -c maintenance.auto=false commit -qm Start; git repack -qad"))
}

// editTrial measures a trial that edits one file the given number of times. The trial fails
// unless Proctor sees each edit and no other change.
func (b *bench) editTrial(h home, calls int) (sample, error) {
	var script string
	for i := range calls {
		script += fmt.Sprintf("{call: shell, args: {command: echo %d >>p0/m0/f0.py}},", i)
	}
	if err := h.write("scenario.yaml", fmt.Sprintf(`world: {kind: workspace, sandbox: none, repository: {from: repository, commit: HEAD}}
turns: [{user: Go., script: [%s]}]
expect: [changed_only: 'files["p0/m0/f0.py"]', check: 'len([c for c in calls if c.wrote]) == %d']`, script, calls)); err != nil {
		return sample{}, err
	}
	return b.metered(h, "Proctor, a whole trial of one call", string(b.proctor), "run", "scenario.yaml", "--agent", "scripted")
}
