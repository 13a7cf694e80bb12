// Typecheck checks the programs' source for other platforms, in a tenth of the time that building them takes.
//
//	go run ./scripts/typecheck OS/ARCH ...
package main

import (
	"log"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("typecheck: name a platform, such as windows/amd64")
	}
	for _, platform := range os.Args[1:] {
		system, arch, _ := strings.Cut(platform, "/")
		loaded, err := packages.Load(&packages.Config{
			// With NeedDeps the libraries are read from source too, so nothing is compiled.
			Mode: packages.NeedImports | packages.NeedDeps | packages.NeedTypes,
			Env:  append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"),
		}, "./cmd/...")
		if err != nil {
			log.Fatalf("typecheck: %s: %v", platform, err)
		}
		if len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			log.Fatalf("typecheck: %s would not build", platform)
		}
	}
}
