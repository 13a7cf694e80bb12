//go:build !linux

package child

// killResidents has no way to find such processes on this system.
func killResidents(string) {}
