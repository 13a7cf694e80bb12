package sandbox

import (
	"context"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// This file has what Proctor does from outside while a sandbox runs.

// limit ends the sandbox once its /proc shows too many processes. The kernel's own limit
// is not enough, because it does not apply to root, and does not say that it was reached.
func (p *Process) limit(proc *os.File, most int) {
	defer proc.Close()
	for {
		select {
		case <-p.Done():
			return
		case <-time.After(20 * time.Millisecond):
		}
		_, _ = proc.Seek(0, io.SeekStart)
		names, _ := proc.Readdirnames(0)
		names = slices.DeleteFunc(names, func(name string) bool { return name == "1" || name[0] > '9' })
		if len(names) > most {
			p.crowded.Store(true)
			// The kernel ends every process in the sandbox when bubblewrap dies.
			_ = syscall.Kill(p.PID(), syscall.SIGKILL)
			return
		}
	}
}

// bridge joins each connection to a listener inside the sandbox with the same port outside.
func bridge(file *os.File, port string, done <-chan struct{}) {
	listener, err := net.FileListener(file)
	file.Close()
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-done
		listener.Close()
		// What the program sent just before its end must still arrive.
		time.AfterFunc(time.Second, cancel)
	}()
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer inside.Close()
			outside, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+port)
			if err != nil {
				return
			}
			defer outside.Close()
			defer context.AfterFunc(ctx, func() { outside.Close() })()
			var copying sync.WaitGroup
			copying.Go(func() { copyThenClose(outside, inside) })
			copyThenClose(inside, outside)
			copying.Wait()
		}()
	}
}

func copyThenClose(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	_ = to.(*net.TCPConn).CloseWrite()
}
