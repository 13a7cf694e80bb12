// Package desktop is the world in which an agent drives a real native app
// through its accessibility tree, with the one tool `computer`.
//
// What the app holds comes from an observer, never from the agent's driver.
// docs/reference/desktop.md lists the collections and the ledgers, with their fields.
//
// A ledger's ids are counted, as in "window-1". An entry is written once and never
// changed, and a field that does not apply is left out. Only `elements`, `lab.form.text`
// and the tool's arguments and results hold text from the app or the agent.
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
