package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/proctor/proctor/internal/redact"
	"github.com/proctor/proctor/record"
)

var labelKey = regexp.MustCompile(`^[\pL\pN_][\pL\pN_./-]*$`)

func checkLabels(labels map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if !labelKey.MatchString(key) {
			return errors.New("the key of a label must be made of letters, digits, _, -, . and /")
		} else if labels[key] == "" {
			return fmt.Errorf("the label %s has no value; give it one, or leave it out", key)
		}
	}
	return nil
}

// about returns the run's labels, commit, branch and agents, with secrets redacted.
func (r *Run) about(ctx context.Context) record.About {
	about := record.About{Labels: r.Labels}
	about.Commit, about.Branch = checkout(ctx)
	for _, a := range r.Agents {
		about.Agents = append(about.Agents, a.Name)
	}
	secrets := r.Secrets()
	for _, s := range r.Scenarios {
		secrets = append(secrets, s.Secrets...)
	}
	return redact.New(secrets...).About(about)
}

// checkout asks git for the current folder's commit and branch. Both are empty if there is no git, no repository or no commit.
func checkout(ctx context.Context) (commit, branch string) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	// This command starts no other, so it needs none of the supervision of package child.
	git := exec.CommandContext(ctx, "git", "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	git.Env, git.WaitDelay = []string{}, time.Second
	// git needs these to find the user's configuration, which may mark the repository as safe to read.
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		if value := os.Getenv(name); value != "" {
			git.Env = append(git.Env, name+"="+value)
		}
	}
	answer, err := git.Output()
	if err != nil {
		return "", ""
	}
	commit, branch, _ = strings.Cut(strings.TrimSpace(string(answer)), "\n")
	if name, ok := strings.CutPrefix(branch, "refs/heads/"); ok {
		return commit, name
	}
	// CI systems check out a commit without its branch, and name the branch in a variable.
	return commit, cmp.Or(os.Getenv("GITHUB_HEAD_REF"), os.Getenv("GITHUB_REF_NAME"), os.Getenv("CI_COMMIT_REF_NAME"))
}
