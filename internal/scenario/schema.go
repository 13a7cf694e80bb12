package scenario

import _ "embed"

// Schema is the JSON Schema of scenario files, for editors. The loader does not
// use it, since it can say more about a mistake; a test keeps the two in step.
//
//go:embed scenario.schema.json
var Schema []byte
