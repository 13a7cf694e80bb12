package cli

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"runtime"
)

// browse opens an address in the person's browser, and returns what cleans up.
// Other users can read a command line, so the token goes in a private file that
// leads on to the address.
func (a *App) browse(address string) (done func()) {
	file, err := os.CreateTemp("", "proctor-view-*.html")
	done = func() {}
	if err == nil {
		done = func() { _ = os.Remove(file.Name()) } // its token is of no more use
		fmt.Fprintf(file, `<!doctype html><meta http-equiv="refresh" content="0;url=%s"><title>Proctor</title>`, html.EscapeString(address))
		err = file.Close()
	}
	if err == nil {
		// The browser is the person's own: it has their environment, and outlives us.
		opener := exec.Command("xdg-open", file.Name())
		switch runtime.GOOS {
		case "darwin":
			opener = exec.Command("open", file.Name())
		case "windows":
			opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", file.Name())
		}
		if err = opener.Start(); err == nil {
			go func() { _ = opener.Wait() }() // the address is printed, whatever becomes of this
		}
	}
	if err != nil {
		a.printer(a.Stderr).Line("No browser could be opened (%v), so open the address yourself.", err)
	}
	return done
}
