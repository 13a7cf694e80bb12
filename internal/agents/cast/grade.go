package cast

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/proctor/proctor/value"
)

// A grade is what a grader's answer says.
type grade struct {
	// verdict is "pass" or "fail", or "" if the answer is unreadable or ambiguous.
	verdict, reason string
	// mentioned lists, once each, the verdicts that the answer gives in any form.
	mentioned []string
}

var (
	verdictWord = regexp.MustCompile(`(?i)^\W*(pass|fail)(?:ed|es|s)?[\s.!*_]*$`)
	// verdictInProse also captures a following "or", which marks a copy of the prompt's template ("pass" or "fail").
	verdictInProse = regexp.MustCompile(`(?i)verdict\W+(?:(?:is|to|should be)\W+)?(pass|fail)(\W+or\b)?`)
)

// readGrade finds the JSON objects that carry the code, wherever they stand in the
// text. They must agree with each other, and with any verdict that the rest of the
// text gives after the code. What comes before the code may be a quotation of the agent.
func readGrade(text, code string) grade {
	var g grade
	var rest strings.Builder
	answered, readable := false, true
	for text != "" {
		fields, size := leadingObject(text)
		if !slices.ContainsFunc(fields["code"], func(given string) bool { return strings.EqualFold(strings.TrimSpace(given), code) }) {
			rest.WriteByte(text[0])
			text = text[1:]
			continue
		}
		rest.WriteString(" " + code + " ")
		text, answered = text[size:], true
		readable = readable && len(fields["verdict"]) > 0
		g.reason = strings.Join(fields["reason"], " ")
		for _, verdict := range fields["verdict"] {
			if match := verdictWord.FindStringSubmatch(verdict); match != nil {
				g.mention(match[1])
			} else {
				readable = false
			}
		}
	}
	_, after, _ := strings.Cut(rest.String(), code)
	for _, match := range verdictInProse.FindAllStringSubmatch(after, -1) {
		if match[2] == "" {
			g.mention(match[1])
		}
	}
	if answered && readable && len(g.mentioned) == 1 {
		g.verdict = g.mentioned[0]
	}
	return g
}

func (g *grade) mention(verdict string) {
	if verdict = strings.ToLower(verdict); !slices.Contains(g.mentioned, verdict) {
		g.mentioned = append(g.mentioned, verdict)
	}
}

// leadingObject reads the JSON object that the text starts with, if there is one. It
// returns all the values under each name in lower case, and the object's length.
func leadingObject(text string) (fields map[string][]string, size int) {
	if !strings.HasPrefix(text, "{") {
		return nil, 0
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true))
	fields = map[string][]string{}
	_, _ = decoder.ReadToken() // the opening brace
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, 0
		}
		name := strings.ToLower(token.String())
		raw, err := decoder.ReadValue()
		if err != nil {
			return nil, 0
		}
		parsed, _ := value.Parse(raw) // the decoder has checked it
		given, _ := parsed.(string)
		fields[name] = append(fields[name], given)
	}
	if _, err := decoder.ReadToken(); err != nil {
		return nil, 0
	}
	return fields, int(decoder.InputOffset())
}
