package child

import "io/fs"

// isOwn always holds, because each user has a temporary folder of their own.
func isOwn(fs.FileInfo) bool { return true }
