//go:build !linux

package program

import "os"

// Only Linux tells both ends of a pipe how much waits in it. Elsewhere, calls and
// lines are taken in the order in which Proctor receives them.
const canInspectPipes = false

func unread(*os.File) int { return 0 }

func awaitInput(*os.File) {}
