// Package desktop is the world in which an agent drives a real native app
// through its accessibility tree, with the one tool `computer`.
//
// # State
//
// What the app holds comes from an observer, never from the agent's driver:
//
//	lab.form       the lab's oracle: text, clicks, target_clicks, twin_clicks, twin
//	elements.NAME  for another app, each element under `watch`: count, label,
//	               value, checked, enabled (all but count only if count is 1)
//
// # Ledgers
//
// Ids are counted, as in "window-1". An entry is written once and never changed.
// A field that does not apply is left out. Only `elements`, `lab.form.text` and
// the tool's arguments and results hold text from the app or the agent.
//
//	desktop.session  driver ("atspi", "cua"), host (a GOOS), display ("private",
//	                 "own"), app ("lab", "command"), refetch ("strict",
//	                 "fingerprint"), budgets {ACTION: N} for the allowed actions
//	processes        process-N: pid, started
//	windows          window-N: process, pid, native_id
//	observations     obs-N: action, window, pid, native_id, elements (a count),
//	                 truncated, parent (the observation spent to get this one)
//	actions          action-N: type, code ("ok" or the result's), window, source
//	                 (the observation quoted, if it exists), result (the one
//	                 returned), dispatch
//	dispatches       dispatch-N: action, type, window, pid, native_id, route
//	                 ("accessibility", another, or "unknown"), outcome
//	                 ("delivered", "refused", "unknown")
//
// The launcher alone writes `processes` and `windows`: they are in the seed, and
// grow only on the event of a `restart` act. The agent's window_id N is window-N.
//
// Each call that reaches the world adds exactly one action, and each that reaches
// the driver's Click or SetValue exactly one dispatch. Both are written before the
// call returns, so they are on that call's result event, as is the observation
// that it returned: there is nothing to flush later. The pid and native_id of an
// observation or a dispatch are those that the driver was given.
//
// The acts are `restart`, `insert_twin` and `user_input`. None of them dispatches.
package desktop
