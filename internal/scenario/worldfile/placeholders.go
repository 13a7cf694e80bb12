package worldfile

// The placeholders that the loader leaves as they are in a world's settings, for the
// world to fill in. Only Scratch may also appear in the rest of a scenario.
const (
	// Here is the folder of the scenario file that states the setting.
	Here = "${here}"
	// Scratch is the trial's own folder.
	Scratch = "${scratch}"
	// Port is a free port on loopback.
	Port = "${port}"
	// Unique is a name that no other trial has.
	Unique = "${unique}"
)

// Placeholders lists them all.
var Placeholders = []string{Here, Scratch, Port, Unique}
