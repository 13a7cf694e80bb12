package worldfile

// The placeholders that the loader leaves as they are in a world's settings, for the
// world to fill in. Only Scratch and ServiceURL may also appear in the rest of a scenario.
const (
	// Here is the folder of the scenario file that states the setting.
	Here = "${here}"
	// Scratch is the temporary folder that is created for each trial.
	Scratch = "${scratch}"
	// Port is a free port on loopback.
	Port = "${port}"
	// Unique is a name that no other trial has.
	Unique = "${unique}"
)

// These placeholders exist only in the app world.
const (
	// ModelURL and ModelKey are the address and the key with which a program reaches its model.
	ModelURL = "${model.url}"
	ModelKey = "${model.key}"
	// Message is what the user says in a turn.
	Message = "${message}"
	// Session is a UUID by which a program can tell the trial's conversation from others.
	Session = "${session}"
)

// ServiceURL returns the placeholder for the address of a service.
func ServiceURL(name string) string { return "${services." + name + ".url}" }

// Placeholders lists those that only the settings of a world of this kind may use.
func Placeholders(kind string) []string {
	if kind == "app" {
		return []string{Here, Port, Unique, ModelURL, ModelKey, Message, Session}
	}
	return []string{Here, Port, Unique}
}
