package redact

import (
	"slices"
	"strings"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

// minLearnt is the length of the shortest value that is learnt, other than a password. It is
// more than MinLength, because a value that nobody declared may well be no secret.
const minLearnt = 8

// Learn returns a Redactor that also knows the credentials found by name in a trial's first
// state and events, so that a copy of one in a message or a comment is caught too.
// It also knows the pieces in which the agent gave a declared secret away.
func (r *Redactor) Learn(seed world.State, events []record.Event) *Redactor {
	var f finder
	var grown growths
	state := seed
	for i := range events {
		e, before := &events[i], state
		state = e.Diff.Apply(before)
		f.inText(e.Text)
		f.inValue("", e.Args)
		if e.Step != nil {
			f.inText(e.Step.Reasoning)
			f.inText(e.Step.Text)
			for _, call := range e.Step.Unrun {
				f.inValue("", call.Args)
			}
		}
		if e.Result != nil {
			f.inValue("", e.Result.Output)
			if e.Result.Err != nil {
				f.inText(e.Result.Err.Message)
			}
		}
		for _, request := range e.Requests {
			f.inValue("", []any{request.Path, request.Body, request.Reply})
			for _, headers := range request.Headers {
				f.inValue("", headers)
			}
		}
		for _, c := range e.Diff {
			field, whole := changedField(c, state), c
			if c.At != nil {
				whole.Before, whole.After = before.At(c.Path...), state.At(c.Path...)
			}
			if piece, appended := grown.add(field, whole); appended {
				f.inText(piece)
			} else {
				f.inValue(field, whole.After)
			}
		}
	}
	for _, g := range grown.all {
		f.inValue(g.field, g.text)
	}
	return r.learnSeed(seed).learn(f.found).learnPieces(events)
}

// LearnFrom is Learn for any value, such as a scenario's file.
func (r *Redactor) LearnFrom(v any) *Redactor { return r.learn(finder{}.in(v)) }

// learn skips a value that could also be ordinary text. It also skips one that contains
// a declared secret, so that the secret keeps its own marker.
func (r *Redactor) learn(found []world.Secret) *Redactor {
	return r.with(slices.DeleteFunc(slices.Clone(found), func(s world.Secret) bool {
		isShort := len(s.Value) < minLearnt && (!isPassword(s.Name) || isPlainWord(s.Value) || !strings.ContainsAny(s.Value, letters))
		return isShort || isJustAWord(s.Name, s.Value) || isCommonDefault(s.Value) || strings.Contains(s.Value, MarkerPrefix) || r.holdsDeclared(s.Value)
	}), false)
}

func (r *Redactor) holdsDeclared(text string) bool {
	return r.Holds(text) && slices.ContainsFunc(r.secrets, func(s world.Secret) bool { return r.declared[s.Name] && New(s).Holds(text) })
}

// InSettings returns the credentials in a file of settings, or in a part of one. The
// entries of `env` and `headers` are judged by [IsCredentialSetting].
func InSettings(v any) []world.Secret { return finder{settings: true}.in(v) }

// InServerSettings is InSettings for the servers of a world. Their headers are there to
// authenticate, so each counts as a credential unless it only describes the request.
// It returns only the secrets that are [Searchable].
func InServerSettings(v any) []world.Secret {
	return Searchable(finder{settings: true, allHeaders: true}.in(v))
}

// InSetting returns the credentials in one variable, header or address that is given
// to a program or a server. It returns only those that are [Searchable].
func InSetting(name, text string) []world.Secret {
	return Searchable(InSettings(value.NewObject("env", value.NewObject(name, text))))
}

// InCommand is InSetting for the words of a command.
func InCommand(words []string) []world.Secret { return Searchable(InSettings(value.From(words))) }

// Searchable drops the secrets that are too short to search for, and common defaults such
// as the "ollama" that a local server takes for a key.
func Searchable(secrets []world.Secret) []world.Secret {
	return slices.DeleteFunc(secrets, func(s world.Secret) bool { return len(s.Value) < MinLength || isCommonDefault(s.Value) })
}

// A finder gathers credentials by their names.
type finder struct {
	// settings says that the value configures a program, where more names count than in data.
	settings, allHeaders bool
	found                []world.Secret
}

func (f finder) in(v any) []world.Secret {
	f.inValue("", v)
	return f.found
}

func (f *finder) inValue(name string, v any) {
	switch v := v.(type) {
	case string:
		if holdsCredential(name, v) {
			f.add(name, v)
		} else {
			f.inText(v)
		}
	case value.Number:
		if f.settings && isCredential(name) {
			f.add(name, string(v))
		}
	case []any:
		for i, item := range v {
			f.inValue(itemName(name, v, i), item)
		}
	case value.Object:
		isSetting := f.settings && (name == "env" || name == "headers")
		for key, item := range v.All() {
			text, _ := item.(string)
			if number, ok := item.(value.Number); ok {
				text = string(number)
			}
			if isSetting && len(text) >= MinLength && !isPlaceholder(text) &&
				(IsCredentialSetting(key) || f.allHeaders && name == "headers" && !plainHeader.MatchString(key)) {
				f.add(key, text)
			} else {
				f.inValue(fieldName(name, v, key), item)
			}
		}
	}
}

func (f *finder) inText(text string) {
	for _, s := range credentialsInText(text) {
		isShort := s.end-s.start < MinLength
		if isShort && !isPassword(s.name) || isJustAWord(s.name, text[s.start:s.end]) {
			continue
		}
		if f.settings && isShort {
			// A short password is searched for together with the name before it.
			s.start = max(strings.LastIndexAny(text[:max(s.start-MinLength, 0)], " \n/?&;{,")+1, 0)
		}
		f.add(s.name, text[s.start:s.end])
	}
	if !f.settings || !strings.Contains(text, "://") {
		return
	}
	// In an address that Proctor is given, a parameter counts as a setting.
	_, query, _ := strings.Cut(word(text, "#"), "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, secret, _ := strings.Cut(pair, "="); len(secret) >= MinLength && IsCredentialSetting(name) {
			f.add(name, secret)
		}
	}
}

// add records a credential without a prefix such as Bearer or -p, since it may be echoed without that.
func (f *finder) add(name, text string) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "-p")
	text = text[len(scheme.FindString(text)):]
	_, name = memberOf(name)
	if !f.settings || !strings.Contains(text, "${") && !strings.Contains(text, MarkerPrefix) {
		if s := (world.Secret{Name: name, Value: text}); len(f.found) == 0 || f.found[len(f.found)-1] != s {
			f.found = append(f.found, s)
		}
	}
}

// holdsCredential reports whether a field's whole text is a credential.
func holdsCredential(name, text string) bool {
	kind := kindOf(name)
	if kind != credential && strings.Contains(name, ".") {
		if depth, key := memberOf(name); depth > 0 {
			return isMemberCredential(depth, key, text) && !isPlaceholder(text)
		}
	}
	return (kind == credential || kind == ambiguous && looksGenerated(name, text)) && !isPlaceholder(text)
}

// isPlaceholder reports whether text only stands where a credential would.
func isPlaceholder(text string) bool {
	return text == "" || placeholderWords[text] || isReference(text)
}

// changedField returns the name that decides whether a change is to a credential.
// The state, if it is known, has the fields beside the changed one.
func changedField(c world.Change, state value.Object) (name string) {
	for _, key := range c.FieldPath() {
		name, state = fieldName(name, state, key), state.Object(key)
	}
	if c.Appended {
		return itemName(name, []any{c.After}, 0)
	}
	return name
}
