package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/proctor/proctor/internal/worlds/mcp"
)

// firstMCPScenario returns a scenario for the server that a command line starts.
func firstMCPScenario(ctx context.Context, line, folder string) ([]byte, error) {
	command, err := splitWords(line)
	if err != nil {
		return nil, fmt.Errorf("--mcp: %w", err)
	}
	text, err := mcp.FirstScenario(ctx, command, folder)
	if err != nil {
		return nil, fmt.Errorf("--mcp: %w", err)
	}
	return []byte("# yaml-language-server: $schema=" + schemaFile + "\n" + text), nil
}

// splitWords splits at spaces outside quotes. It expands nothing, and leaves
// backslashes to the paths of Windows.
func splitWords(line string) (words []string, _ error) {
	var word strings.Builder
	var quote rune
	begun := false
	for _, r := range line + " " {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, begun = r, true
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
			begun = true
		case begun:
			words, begun = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, errors.New("a quote is not closed")
	}
	if words == nil {
		return nil, errors.New("give the command that starts the server, or its address")
	}
	return words, nil
}
