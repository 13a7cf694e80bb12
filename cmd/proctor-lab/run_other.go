//go:build !linux && !darwin

package main

import "github.com/proctor/proctor/world"

func run() error {
	return &world.Unavailable{Missing: "A lab for this system", Advice: "use Linux or macOS"}
}
