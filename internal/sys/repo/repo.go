// Package repo searches upward for a project's files, without leaving its git repository.
package repo

import (
	"iter"
	"os"
	"path/filepath"
)

// Upward yields a folder and then each one above it. It ends with the root of the git
// repository, or else with that of the file system. It yields nothing for a relative path.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := dir; filepath.IsAbs(dir) && yield(dir); dir = filepath.Dir(dir) {
			if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
				return
			}
		}
	}
}
