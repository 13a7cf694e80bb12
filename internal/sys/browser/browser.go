// Package browser opens an address in the user's browser.
package browser

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"runtime"
)

// Open shows the address in the browser. It returns a clean-up function, even with an error. Other
// users can read a command line, so the browser is given a private file that redirects to the address.
func Open(address string) (cleanUp func(), _ error) {
	file, err := os.CreateTemp("", "proctor-view-*.html")
	if err != nil {
		return func() {}, err
	}
	cleanUp = func() { _ = os.Remove(file.Name()) } // The address is of no use by then.
	fmt.Fprintf(file, `<!doctype html><meta http-equiv="refresh" content="0;url=%s"><title>Proctor</title>`, html.EscapeString(address))
	if err := file.Close(); err != nil {
		return cleanUp, err
	}
	// The browser is the user's own, so it gets their environment and outlives this process.
	opener := exec.Command("xdg-open", file.Name())
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", file.Name())
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", file.Name())
	}
	if err = opener.Start(); err == nil {
		go func() { _ = opener.Wait() }() // The caller prints the address, whatever becomes of the browser.
	}
	return cleanUp, err
}
