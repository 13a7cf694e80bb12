package workspace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/proctor/proctor/internal/sys/child"
	"github.com/proctor/proctor/world"
)

// A repository is the git repository on this machine that each trial gets a copy of.
type repository struct {
	folder, commit string
	// scenario has the scenario's own files, which the copy must not hold.
	scenario []string
}

// checkOut fetches the commit and its ancestors into a new repository. Unlike a clone, that
// has no remote, no other branch, no later object, and no file in common with the original.
// It runs before the agent does, and Proctor never runs git in the workspace afterwards.
func (r *repository) checkOut(ctx context.Context, workspace string) error {
	if _, err := exec.LookPath("git"); err != nil {
		return &world.Unavailable{Missing: "git", Advice: "the world's `repository` needs it; install it, or put its folder in PATH"}
	}
	folder, err := filepath.EvalSymlinks(r.folder)
	if err != nil {
		return fmt.Errorf("the repository %s is not on this machine; `from` takes the folder of a clone", r.folder)
	}
	hash, err := git(ctx, folder, "rev-parse", "--verify", "--end-of-options", r.commit+"^{commit}")
	if err != nil {
		return fmt.Errorf("cannot find the commit %s in the repository %s: %w", r.commit, r.folder, err)
	}
	for _, file := range r.scenario {
		file, _ = filepath.EvalSymlinks(file)
		if inside, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(inside) {
			if found, err := git(ctx, folder, "rev-list", "-1", "--full-history", hash, "--", inside); err != nil {
				return err
			} else if found != "" {
				return fmt.Errorf("the commit %s or its history has the scenario's file %s, where the agent could read what is expected; "+
					"name a commit from before that file, or keep the scenario outside the repository", r.commit, inside)
			}
		}
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main"},
		{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--update-shallow", folder, hash},
		{"reset", "--quiet", "--hard", hash},
	} {
		if _, err := git(ctx, workspace, args...); err != nil {
			return fmt.Errorf("cannot copy the repository %s: %w", r.folder, err)
		}
	}
	return nil
}

// git runs without the settings of the user and the system, so that every machine makes the same copy.
func git(ctx context.Context, folder string, args ...string) (string, error) {
	output, err := child.Output(ctx, child.Spec{Command: append([]string{"git"}, args...), Dir: folder, Env: []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_LITERAL_PATHSPECS=1", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(folder),
		// The log of references would otherwise name the user and the machine.
		"GIT_COMMITTER_NAME=Proctor", "GIT_COMMITTER_EMAIL=proctor@example.com",
	}})
	return strings.TrimSpace(output), err
}
