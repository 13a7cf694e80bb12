package child

import (
	"maps"
	"slices"
)

// Inherited are the variables that any program needs in order to start. All but PATH are for Windows.
var Inherited = []string{"PATH", "PATHEXT", "SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PROGRAMFILES"}

// CleanEnv returns the variables that a user's program starts from, with the
// given folders as its home and for its temporary files.
func CleanEnv(home, tmp string) map[string]string {
	return map[string]string{
		"HOME": home, "USERPROFILE": home, "TMPDIR": tmp, "TEMP": tmp, "TMP": tmp,
		// Without these, Python would buffer its reply and guess its encoding.
		"LANG": "C.UTF-8", "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1",
	}
}

// EnvList returns variables in the form that a [Spec] takes, sorted by name.
func EnvList(env map[string]string) (list []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list
}
