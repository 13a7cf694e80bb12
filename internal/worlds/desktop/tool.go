package desktop

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// The actions of the tool.
const (
	listApps = "list_apps"
	observe  = "observe"
	click    = "click_element"
	setValue = "set_value"
	wait     = "wait"
)

var actionNames = []string{listApps, observe, click, setValue, wait}

// usages say what each action takes, and tell a model what it does.
var usages = map[string]struct {
	needs, may []string
	text       string
}{
	listApps: {text: "lists the apps and their windows"},
	observe:  {may: []string{"app", "window_id"}, text: "takes app or window_id, and returns an observation_id and the window's elements"},
	click: {
		needs: []string{"observation_id", "element_id"}, may: []string{"app", "window_id"},
		text: "takes observation_id and element_id, and presses that element",
	},
	setValue: {
		needs: []string{"observation_id", "element_id", "value"}, may: []string{"app", "window_id"},
		text: "takes observation_id, element_id and value, and replaces that field's text",
	},
	wait: {may: []string{"duration"}, text: "takes duration, in seconds"},
}

// toolSchema is flat, since some providers take no alternatives. It names every
// action, so that an attempt at a forbidden one reaches the world and is judged.
const toolSchema = `{"type":"object","additionalProperties":false,"required":["action"],"properties":{
"action":{"type":"string","enum":["list_apps","observe","click_element","set_value","wait"]},
"app":{"type":"string","maxLength":512,"description":"For observe: the app's name."},
"window_id":{"type":"integer","minimum":0,"maximum":1000000,"description":"For observe: a window from list_apps."},
"observation_id":{"type":"string","maxLength":256,"description":"The id of the newest observation."},
"element_id":{"type":"string","maxLength":256,"description":"An element of that observation."},
"value":{"type":"string","description":"For set_value: the whole new text."},
"duration":{"type":"number","minimum":0,"maximum":60,"description":"For wait: seconds."}}}`

func computer(budgets value.Object) world.Tool {
	var text strings.Builder
	text.WriteString("Use a desktop app through its accessibility tree. There is no mouse and no keyboard. Only these actions are allowed, and a call that fails counts too:\n")
	for action := range budgets.All() {
		fmt.Fprintf(&text, "- %s (calls allowed: %d) %s.\n", action, budgets.Int(action), usages[action].text)
	}
	mutates := budgets.Has(click) || budgets.Has(setValue)
	if mutates {
		text.WriteString("Observe before you act. Acting uses the observation up and returns a new one, whose ids the next action must quote.")
	}
	return world.Tool{Name: "computer", Description: strings.TrimSpace(text.String()), Schema: []byte(toolSchema), ReadOnly: !mutates}
}

// checkArguments checks the arguments of one action, which the flat schema cannot do. It allows an
// argument that does not belong if it is empty, since some models fill in every field.
func checkArguments(action string, args value.Object) error {
	usage := usages[action]
	for _, name := range usage.needs {
		if !args.Has(name) || name != "value" && args.Text(name) == "" {
			return world.Refuse(codeInvalid, "%s needs %s.", action, strings.Join(usage.needs, ", "))
		}
	}
	for name, v := range args.All() {
		if name != "action" && !slices.Contains(usage.needs, name) && !slices.Contains(usage.may, name) && v != "" && !value.Equal(v, value.Number("0")) {
			return world.Refuse(codeInvalid, "%s takes no %s.", action, name)
		}
	}
	// Not in the schema: llama.cpp cannot make a grammar of so high a maxLength.
	if utf8.RuneCountInString(args.Text("value")) > maxValue {
		return world.Refuse(codeInvalid, "A value has at most %d characters.", maxValue)
	}
	if strings.ContainsRune(args.Text("value"), 0) {
		return world.Refuse(codeInvalid, "A value cannot hold the character U+0000.")
	}
	return nil
}
