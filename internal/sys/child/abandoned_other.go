//go:build !linux

package child

// killProcessesUsing has no way to find such processes on this system.
func killProcessesUsing(string) {}
