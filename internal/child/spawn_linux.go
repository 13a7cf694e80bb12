package child

import (
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

// spawner runs functions on a thread that lasts as long as the process. The
// parent-death signal comes when the thread that forked ends, and Go ends
// threads.
var spawner = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

func spawn(cmd *exec.Cmd) error {
	// SIGKILL would keep a child from removing its sockets and ending its own.
	cmd.SysProcAttr.Pdeathsig = syscall.SIGTERM
	started := make(chan error)
	spawner() <- func() { started <- cmd.Start() }
	return <-started
}
