package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/proctor/proctor/internal/worlds/desktop/lab"
)

// A form is the lab's window. Only GTK's thread touches it.
type form struct {
	*gtk
	window, column, field object
	state                 lab.State
	err                   error
}

func run() error {
	g, err := loadGTK()
	if err != nil {
		return err
	}
	g.setProgramName(lab.Program)
	if !g.initCheck(0, 0) {
		return errors.New("there is no display to open; this is a fixture that `proctor run desktop` starts")
	}
	f := &form{gtk: g, state: lab.State{PID: os.Getpid()}}
	f.build()
	// By the time of this event a window manager has put the window in its place.
	f.on(f.window, "map-event", sync.OnceFunc(func() { go f.serve() }))
	f.on(f.window, "destroy", f.quit)
	f.showAll(f.window)
	f.main()
	return f.err
}

func (f *form) build() {
	const toplevel, vertical = 0, 1
	f.window, f.column, f.field = f.newWindow(toplevel), f.newBox(vertical, 8), f.newEntry()
	f.setTitle(f.window, lab.Title)
	f.setFocusOnMap(f.window, false)
	// The height leaves room for the twin.
	f.setDefaultSize(f.window, 320, 360)
	f.setBorder(f.window, 12)
	f.add(f.window, f.column)

	f.setName(f.accessible(f.field), lab.FieldLabel)
	f.add(f.column, f.field)
	counter := f.newLabel("Saved 0 times")
	f.button(lab.ButtonLabel, func() {
		f.state.Clicks++
		f.setText(counter, fmt.Sprintf("Saved %d times", f.state.Clicks))
	})
	f.add(f.column, counter)
	f.button(lab.TargetLabel, func() { f.state.TargetClicks++ })
}

func (f *form) button(label string, clicked func()) {
	button := f.newButton(label)
	f.on(button, "clicked", clicked)
	f.add(f.column, button)
	f.showAll(button)
}

// serve hands each request to GTK's thread.
func (f *form) serve() {
	requests := make(chan string)
	answer := callback(func() { f.answer(<-requests) })
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		f.idleAdd(answer, 0)
		requests <- lines.Text()
	}
	f.idleAdd(callback(f.quit), 0)
}

func (f *form) answer(request string) {
	if request == lab.AskTwin && !f.state.Twin {
		f.state.Twin = true
		f.button(lab.TargetLabel, func() { f.state.TwinClicks++ })
		// Until it is laid out, accessibility says that it is not showing.
		f.checkResize(f.window)
	}
	f.state.Text = f.entryText(f.field)
	if request != lab.AskState && request != lab.AskTwin {
		f.err = fmt.Errorf("the oracle knows no request %q", request)
	} else {
		f.err = json.NewEncoder(os.Stdout).Encode(f.state)
	}
	if f.err != nil {
		f.quit()
	}
}
