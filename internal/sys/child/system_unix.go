//go:build unix

package child

import (
	"io/fs"
	"os"
	"syscall"
)

func isOwn(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }

func terminateGroup(id int) {
	_ = syscall.Kill(-id, syscall.SIGTERM)
	// A stopped process does not handle SIGTERM until it is continued.
	_ = syscall.Kill(-id, syscall.SIGCONT)
}

func (g *group) hasMembers() bool { return syscall.Kill(-g.pid, 0) == nil }
