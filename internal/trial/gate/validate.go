package gate

import (
	"fmt"
	"slices"

	"github.com/proctor/proctor/internal/eval/schema"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// validate returns the reason and the message for arguments that do not fit.
// Its error is for a schema that is itself broken.
func validate(tool *world.Tool, sent any) (reason, message string, err error) {
	s, err := schema.Compile(tool.Schema)
	if err != nil {
		return "", "", fmt.Errorf("the schema of %s is broken: %w", tool.Name, err)
	}
	if _, ok := sent.(value.Object); !ok {
		message = "The arguments of " + tool.Name + " must be one JSON object"
		if text, ok := sent.(string); ok {
			if v, err := value.Parse([]byte(text)); err != nil {
				message += ", but " + err.Error()
			} else if measure(v).Depth > maxDepth {
				message += fmt.Sprintf(", nested at most %d deep", maxDepth)
			}
		}
		return "input_schema_invalid", message + ". Send the call again.", nil
	}
	violations := s.Validate(sent)
	if len(violations) == 0 {
		return "", "", nil
	}
	reason = "input_schema_invalid"
	if len(violations) == 1 && tool.IdempotencyKey != "" && violations[0].Missing && slices.Equal(violations[0].Path, []string{tool.IdempotencyKey}) {
		reason = "idempotency_key_required"
	}
	return reason, "Invalid arguments for " + tool.Name + ": " + schema.Sentence(violations) + ".", nil
}
