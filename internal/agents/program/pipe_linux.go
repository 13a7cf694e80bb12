package program

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// canInspectPipes is true on systems that report how many bytes are waiting in a pipe.
const canInspectPipes = true

// unread returns how many bytes are waiting in a pipe, given either of its ends.
func unread(pipe *os.File) (count int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		// Both calls fail only on a pipe that is closed, in which nothing waits.
		_ = raw.Control(func(fd uintptr) { count, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
	}
	return count
}

// awaitInput returns once a read from the pipe would not block. It takes nothing out.
func awaitInput(pipe *os.File) {
	if raw, err := pipe.SyscallConn(); err == nil {
		// The read that follows reports any error.
		_ = raw.Read(func(fd uintptr) bool {
			for {
				ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
				if !errors.Is(err, unix.EINTR) {
					return ready != 0
				}
			}
		})
	}
}
