// Package suites embeds the built-in scenarios, a folder for each suite.
package suites

import "embed"

// FS holds the suites.
//
//go:embed all:control-plane all:desktop
var FS embed.FS
