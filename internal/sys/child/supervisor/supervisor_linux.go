// Package supervisor is the process that stands between Proctor and each child on
// Linux. It is a "subreaper": the kernel hands it every orphan among the child's
// descendants, so neither setsid nor a double fork gets a process out of its sight.
// When Proctor closes its pipe, or dies, the supervisor ends them all.
//
// The supervisor is Proctor's own executable, started again and taken over in init.
// That executable may be a user's test, whose init functions must not run a second
// time. This package therefore imports nothing that depends on package os, which
// makes Go initialize it before every package that does.
package supervisor

import (
	"strconv"
	"syscall"
)

// marker is the variable that makes a process a supervisor. Its value is the number
// of descriptors that the child is to get. The lifeline and the report follow those.
const marker = "PROCTOR_SUPERVISOR"

// GraceSeconds is how long a process has between the request to end and being killed.
const GraceSeconds = 3

const prSetChildSubreaper = 36

// Environment returns the environment of a supervisor that starts the given program.
// The child's own variables are wrapped, so that none of them affects the supervisor.
//
// The supervisor writes two lines to its report: the child's id, or the negated errno
// if the child could not be started, and later the child's wait status.
func Environment(path string, args, env []string, descriptors int) []string {
	all := []string{marker + "=" + strconv.Itoa(descriptors), "PROGRAM=" + path}
	return appendNumbered(appendNumbered(all, "ARG", args), "ENV", env)
}

func appendNumbered(env []string, prefix string, list []string) []string {
	for i, item := range list {
		env = append(env, prefix+strconv.Itoa(i)+"="+item)
	}
	return env
}

func numbered(prefix string) (list []string) {
	for {
		item, ok := syscall.Getenv(prefix + strconv.Itoa(len(list)))
		if !ok {
			return list
		}
		list = append(list, item)
	}
}

func init() {
	if text, ok := syscall.Getenv(marker); ok {
		descriptors, _ := strconv.Atoi(text)
		supervise(descriptors)
		syscall.Exit(0)
	}
}

// supervise returns when the child and all its descendants have ended.
func supervise(descriptors int) {
	lifeline, report := descriptors, descriptors+1
	syscall.CloseOnExec(lifeline)
	syscall.CloseOnExec(report)
	send := func(n int) { _, _ = syscall.Write(report, []byte(strconv.Itoa(n)+"\n")) }

	child, err := start(descriptors)
	if err != nil {
		errno, _ := err.(syscall.Errno) //nolint:errorlint // package syscall wraps nothing
		send(-int(errno))
		return
	}
	send(child)
	go func() {
		_, _ = syscall.Read(lifeline, make([]byte, 1))
		endAll()
	}()
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, syscall.WALL, nil); {
		case pid == child:
			send(int(status))
			child = 0
		case err == syscall.ECHILD:
			return
		}
	}
}

func start(descriptors int) (pid int, err error) {
	// An emulator may refuse this. Descendants are then ended only while their parents live.
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, prSetChildSubreaper, 1, 0)
	attributes := &syscall.ProcAttr{Env: numbered("ENV"), Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}}
	for fd := range descriptors {
		attributes.Files = append(attributes.Files, uintptr(fd))
		// Proctor waits for the child's pipes to close, so the supervisor must not keep them.
		defer syscall.Close(fd)
	}
	program, _ := syscall.Getenv("PROGRAM")
	return syscall.ForkExec(program, numbered("ARG"), attributes)
}

// endAll never returns. The process exits when its last descendant has been reaped.
func endAll() {
	for _, pid := range descendants() {
		_ = syscall.Kill(pid, syscall.SIGTERM)
		// A stopped process does not handle SIGTERM until it is continued.
		_ = syscall.Kill(pid, syscall.SIGCONT)
	}
	sleep(GraceSeconds * 1e9)
	for pause := int64(1e7); ; pause = min(2*pause, 1e9) {
		for _, pid := range descendants() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		sleep(pause)
	}
}

func sleep(nanoseconds int64) {
	left := syscall.NsecToTimespec(nanoseconds)
	for syscall.Nanosleep(&left, &left) != nil {
		continue // a signal interrupted it
	}
}
