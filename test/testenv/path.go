//go:build unix

package testenv

import (
	"os"
	"os/exec"
)

// Tests take the system's shell and its basic tools for granted, even for a user
// who has only Go on the path.
func init() {
	if _, err := exec.LookPath("sh"); err != nil {
		_ = os.Setenv("PATH", os.Getenv("PATH")+":/usr/bin:/bin") // it fails only for a bad name
	}
}
