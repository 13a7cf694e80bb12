package supervisor

import (
	"strconv"
	"syscall"
	"unsafe"
)

// This file is the first code to run inside a sandbox. It opens what can be opened only
// from inside, hands that to Proctor, and then becomes the sandbox's command. It lives in
// this package because it too must take over Proctor's executable before any other init.

// entryMarker is the variable that makes a process the entry point of a sandbox. Its value is
// the descriptor of a socket to Proctor. The descriptor after that one is Proctor's executable.
const entryMarker = "PROCTOR_SANDBOX_ENTRY"

const rlimitProcesses = 6

// EntryEnvironment returns the environment for a sandbox's entry process, which executes the first
// of the paths that exists. tasks bounds the processes and threads, unless the user is root.
//
// The entry first sends descriptors over the socket: the sandbox's /proc, and a loopback listener
// for each port. If anything fails, it sends the errno. Otherwise the socket just closes.
func EntryEnvironment(paths, args, env, ports []string, tasks, socket int) []string {
	all := []string{entryMarker + "=" + strconv.Itoa(socket), "TASKS=" + strconv.Itoa(tasks)}
	for prefix, list := range map[string][]string{"PATH": paths, "ARG": args, "ENV": env, "PORT": ports} {
		all = appendNumbered(all, prefix, list)
	}
	return all
}

func init() {
	if text, ok := syscall.Getenv(entryMarker); ok {
		socket, _ := strconv.Atoi(text)
		errno, _ := enter(socket).(syscall.Errno) //nolint:errorlint // package syscall wraps nothing
		_, _ = syscall.Write(socket, []byte(strconv.Itoa(int(errno))))
		syscall.Exit(1)
	}
}

// enter returns only if it fails.
func enter(socket int) error {
	// The command must not inherit the entry's two descriptors, or any that Proctor itself has inherited.
	for _, name := range list("/proc/self/fd") {
		if fd, _ := strconv.Atoi(name); fd >= socket {
			syscall.CloseOnExec(fd)
		}
	}
	if syscall.Getuid() == 0 {
		if err := protectDevices(); err != nil {
			return err
		}
	}
	proc, err := syscall.Open("/proc", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	descriptors := []int{proc}
	for _, port := range numbered("PORT") {
		listener, err := listen(port)
		if err != nil {
			return err
		}
		descriptors = append(descriptors, listener)
	}
	if err := syscall.Sendmsg(socket, []byte("0"), syscall.UnixRights(descriptors...), nil, 0); err != nil {
		return err
	}
	text, _ := syscall.Getenv("TASKS")
	tasks, _ := strconv.ParseUint(text, 10, 64)
	// This fails only if the limit is lower already.
	_ = syscall.Setrlimit(rlimitProcesses, &syscall.Rlimit{Cur: tasks, Max: tasks})
	for _, path := range numbered("PATH") {
		if err := syscall.Exec(path, numbered("ARG"), numbered("ENV")); err != syscall.ENOENT && err != syscall.ENOTDIR {
			return err
		}
	}
	return syscall.ENOENT
}

func listen(port string) (int, error) {
	number, _ := strconv.Atoi(port)
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err == nil {
		err = syscall.Bind(fd, &syscall.SockaddrInet4{Port: number, Addr: [4]byte{127, 0, 0, 1}})
	}
	if err == nil {
		err = syscall.Listen(fd, syscall.SOMAXCONN)
	}
	return fd, err
}

// protectDevices keeps root from changing the modes of the machine's devices, which it owns.
// Bubblewrap cannot make them read-only and leave them usable, so it lends the entry the
// capability to do that. The entry gives it up here, and no program can regain it.
func protectDevices() error {
	const flags = syscall.MS_REMOUNT | syscall.MS_BIND | syscall.MS_RDONLY | syscall.MS_NOSUID | syscall.MS_NOEXEC
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		if err := syscall.Mount("", "/dev/"+name, "", flags, ""); err != nil {
			return err
		}
	}
	const version = 0x20080522
	header, none := [2]uint32{version}, [6]uint32{}
	if _, _, errno := syscall.RawSyscall(syscall.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0); errno != 0 {
		return errno
	}
	return nil
}
