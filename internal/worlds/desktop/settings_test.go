package desktop

import (
	"errors"
	"strings"
	"testing"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestMistakesInSettingsAreNamed(t *testing.T) {
	for settings, want := range map[string]string{
		`{"actions": {"clik_element": 1}}`:   `actions.clik_element: actions.clik_element is not a known setting (did you mean "click_element"?)`,
		`{"actions": {"observe": -1}}`:       "actions.observe: ",
		`{"actions": ["observe"]}`:           "actions: actions must be of type object",
		`{"actions": {"set_value": 1}}`:      "observe needs a budget too",
		`{"driver": "atspy"}`:                `driver: unknown driver "atspy"; did you mean "atspi"?`,
		`{"refetch": "loose"}`:               `refetch must be one of "strict", "fingerprint"`,
		`{"timeout": 30}`:                    "timeout must be a duration with its unit",
		`{"timeout": "0s"}`:                  "timeout must be a duration with its unit",
		`{"app": {"command": "galculator"}}`: "app.command must be of type array",
		`{"app": {}}`:                        "app.command is required",
		`{"watch": {"x": {"lable": "a"}}}`:   `watch.x.lable is not a known setting`,
		`{}`:                                 `unknown display "mine" in PROCTOR_DESKTOP_DISPLAY`,
	} {
		getenv := func(name string) string { return map[string]string{displayVariable: "mine"}[name] }
		definition, err := Kind(getenv)(t.Context(), testenv.JSON(t, settings).(value.Object))
		if _, ok := errors.AsType[world.SettingErrors](err); !ok || definition == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", settings, err, want)
		}
	}
}

func TestWhatASystemLacksIsUnavailable(t *testing.T) {
	wayland := map[string]string{"DISPLAY": ":0", "WAYLAND_DISPLAY": "wayland-0"}
	for _, c := range []struct {
		goos, settings string
		env            map[string]string
		want           string
	}{
		{"windows", `{}`, nil, "use Linux or macOS"},
		{"darwin", `{"driver": "atspi"}`, nil, "The driver atspi is missing"},
		{"linux", `{}`, nil, "Xvfb is missing: on Debian or Ubuntu, run `sudo apt-get install xvfb"},
		{"linux", `{"display": "own"}`, nil, "An X11 display (DISPLAY) is missing"},
		{"linux", `{"display": "own"}`, wayland, "under Wayland the fence cannot see input"},
	} {
		kind := kindOn(platformOf(c.goos), func(name string) string { return c.env[name] })
		definition, err := kind(t.Context(), testenv.JSON(t, c.settings).(value.Object))
		if err != nil {
			t.Fatalf("defining needs the machine: %v", err)
		}
		_, err = definition.Open(t.Context())
		if _, ok := errors.AsType[*world.Unavailable](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: got %v, want %s", c.goos, c.settings, err, c.want)
		}
	}
}
