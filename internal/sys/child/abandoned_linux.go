package child

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/proctor/proctor/internal/sys/child/supervisor"
)

// killProcessesUsing kills the processes whose HOME or TMPDIR is inside the folder. There
// are such processes only if their supervisor was killed together with Proctor.
// The working directory is no evidence, since a person's shell may be there too.
func killProcessesUsing(folder string) {
	isInside := func(variable string) bool {
		return strings.HasPrefix(variable, "HOME="+folder+"/") || strings.HasPrefix(variable, "TMPDIR="+folder+"/")
	}
	killed := map[int]bool{}
	// A process may start another before it is killed, so the search is repeated.
	for round, found := 0, supervisor.ProcIsOwn(); found && round < 100; round++ {
		found = false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			pid, err := strconv.Atoi(entry.Name())
			if err != nil || killed[pid] || pid == os.Getpid() {
				continue
			}
			// The handle is taken first, so that the signal cannot reach a later process with this id.
			process, _ := os.FindProcess(pid)
			environ, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
			if slices.ContainsFunc(strings.Split(string(environ), "\x00"), isInside) {
				_ = process.Kill()
				killed[pid], found = true, true
			}
			_ = process.Release()
		}
	}
}
