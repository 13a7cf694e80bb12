//go:build unix

package child

import (
	"io/fs"
	"os"
	"syscall"
)

func isOwn(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }
