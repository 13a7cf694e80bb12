package main

import (
	"github.com/ebitengine/purego"

	"github.com/proctor/proctor/world"
)

// An object is a pointer that only GTK follows.
type object = uintptr

// gtk holds the few functions of GTK 3, GLib and ATK that the lab calls.
type gtk struct {
	setProgramName func(name string)
	initCheck      func(argc, argv uintptr) bool
	main, quit     func()
	idleAdd        func(callback, data uintptr) uint32
	connect        func(instance object, signal string, callback, data, destroy uintptr, flags int32) uint64

	newWindow      func(kind int32) object
	setTitle       func(window object, title string)
	setDefaultSize func(window object, width, height int32)
	setFocusOnMap  func(window object, take bool)

	newBox      func(orientation, spacing int32) object
	add         func(container, widget object)
	setBorder   func(container object, width uint32)
	checkResize func(container object)
	showAll     func(widget object)

	newEntry  func() object
	entryText func(entry object) string
	newButton func(label string) object
	newLabel  func(text string) object
	setText   func(label object, text string)

	accessible func(widget object) object
	setName    func(accessible object, name string)
}

func loadGTK() (*gtk, error) {
	library, err := purego.Dlopen("libgtk-3.so.0", purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, &world.Unavailable{Missing: "GTK 3", Advice: "on Debian or Ubuntu, run `sudo apt-get install libgtk-3-0`"}
	}
	g := &gtk{}
	for name, function := range map[string]any{
		"g_set_prgname": &g.setProgramName, "gtk_init_check": &g.initCheck, "gtk_main": &g.main, "gtk_main_quit": &g.quit,
		"g_idle_add": &g.idleAdd, "g_signal_connect_data": &g.connect,
		"gtk_window_new": &g.newWindow, "gtk_window_set_title": &g.setTitle,
		"gtk_window_set_default_size": &g.setDefaultSize, "gtk_window_set_focus_on_map": &g.setFocusOnMap,
		"gtk_box_new": &g.newBox, "gtk_container_add": &g.add, "gtk_container_set_border_width": &g.setBorder,
		"gtk_container_check_resize": &g.checkResize, "gtk_widget_show_all": &g.showAll,
		"gtk_entry_new": &g.newEntry, "gtk_entry_get_text": &g.entryText, "gtk_button_new_with_label": &g.newButton,
		"gtk_label_new": &g.newLabel, "gtk_label_set_text": &g.setText,
		"gtk_widget_get_accessible": &g.accessible, "atk_object_set_name": &g.setName,
	} {
		purego.RegisterLibFunc(function, library, name)
	}
	return g, nil
}

// callback wraps f for GTK. Its result of 0 lets a signal go on to other
// handlers, and ends an idle source.
func callback(f func()) uintptr {
	return purego.NewCallback(func() uintptr {
		f()
		return 0
	})
}

func (g *gtk) on(instance object, signal string, f func()) {
	g.connect(instance, signal, callback(f), 0, 0, 0)
}
