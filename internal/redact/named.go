package redact

import (
	"regexp"
	"strings"
)

// This file reads the value that follows a credential's name: in JSON, XML, YAML, .env
// and INI files, headers, flags and code. The text is often a fragment, malformed or
// part of a sentence, so no parser of these formats could read it.

const longestName = 80

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '-' || c == '.'
}

var (
	scheme = regexp.MustCompile(`^(?i:bearer|basic|token) +`)
	// reference matches what only stands for a credential: a marker, a variable, a
	// template's placeholder or a mask.
	reference = regexp.MustCompile(`^(?i:(?:bearer|basic|token) +|-p)?(?:(?:\[secret:[^\]]+\])+|\$\{.*\}|\$\(.*\)|\$[A-Z_]+|\{\{.*\}\}|\{[A-Za-z_.]+\}|<[A-Za-z_ -]+>|%s|\*+|\.\.\.|PASSWORD)$`)
	// expression matches a call, an index or a member of an object that programs often have.
	expression = regexp.MustCompile(`^(?:[A-Za-z_][\w.]*[(\[]|(?:self|this|os|process|env|config|cfg|settings|options|opts|args|params|req|request|res|response|data|user|var)\.[A-Za-z_])`)
	plainPath  = regexp.MustCompile(`^(?:/[a-z_.-]+)+/?$`)
	identifier = regexp.MustCompile(`^[A-Za-z_.]+$`)
)

func isReference(text string) bool {
	return (text == "PASSWORD" || strings.ContainsAny(text, "[${<%*.")) && reference.MatchString(text)
}

// nameBefore returns the name that ends at text[end], and where it starts.
func nameBefore(text string, end int) (name string, start int) {
	for start = end; start > 0 && end-start <= longestName && isNameByte(text[start-1]); {
		start--
	}
	if start > 0 && start < end && text[start-1] == '\\' && strings.IndexByte("nrt", text[start]) >= 0 {
		start++
	}
	return strings.TrimLeft(text[start:end], "-."), start
}

// These match what may stand between a name and its value.
var (
	// valueKey is for `name: DB_PASSWORD` with `value: ...` after it, and the same in XML.
	valueKey = regexp.MustCompile(`^\\*["']?(?:[\s,:]|\\+[nr])+\\*["']?(?i:value)`)
	// assignment is for `name = `, `"name": `, `["name"] = ` and `name: string = `.
	assignment = regexp.MustCompile(`^(?:: (?i:str|string) +=|\\*["']\][ \t]*=|(\\*["'])?[ \t]*[:=])`)
	// nextArgument is for `define('name', ` and the list `"--name", `.
	nextArgument = regexp.MustCompile(`^\\*["'], *`)
	// nextCell is for a row of settings, as a database's client prints it.
	nextCell = regexp.MustCompile(`^ *\| *`)
	// login is for Python's `auth=("user", `.
	login = regexp.MustCompile(`^ *= *[\w.]*\(\\*["'][^"'\n]{0,80}["'], *`)
)

// afterName reads the value after the name that ends at text[end], if it is a credential.
func afterName(text string, end int) span {
	name, start := nameBefore(text, end)
	before, rest := text[:start], text[end:]
	inQuery := strings.HasPrefix(rest, "=") && (strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&"))
	switch kind := kindOf(name); {
	case kind == credential, name == "PASS" && strings.HasPrefix(rest, "="):
		return valueAfter(text, name, start, end, inQuery)
	case name == "auth" && login.MatchString(rest):
		s, _ := quoted(text, end+len(login.FindString(rest)), "password")
		return s
	case inQuery && IsCredentialSetting(name) && len(word(rest[1:], "&#")) >= 20:
		// A URL's "key" or "sig" is a credential if it is long enough to be one.
		return valueAfter(text, name, start, end, inQuery)
	case kind == ambiguous && name != "PASS", strings.Contains(name, "."):
		// In capitals, PASS is mostly the result of a test, with the test's name after it.
		if s := valueAfter(text, name, start, end, inQuery); holdsCredential(name, text[s.start:s.end]) {
			return s
		}
	}
	return span{}
}

// valueAfter infers the syntax from the text around the name at text[start:end], and reads the value.
func valueAfter(text, name string, start, end int, inQuery bool) span {
	before, rest := text[:start], text[end:]
	if key := valueKey.FindString(rest); key != "" && assignment.MatchString(rest[len(key):]) {
		start, end, rest = end+len(key)-len("value"), end+len(key), rest[len(key):]
	}
	if m := assignment.FindStringSubmatch(rest); m != nil {
		return assignedValue(text, end+len(m[0])-1, start, name, m[1] != "", inQuery)
	}
	isFlag := strings.HasPrefix(text[start:], "--")
	comma, opening := nextArgument.FindString(rest), lastRune(strings.TrimRight(before, `\"' `))
	switch {
	case strings.HasSuffix(before, "<") && strings.HasPrefix(rest, ">"):
		if length := len(upTo(rest[1:], "<\n")); strings.HasPrefix(rest[1+length:], "</"+name) {
			return span{start: end + 1, end: end + 1 + length, name: name}
		}
	case isFlag && (comma != "" || strings.HasPrefix(rest, " ")):
		return flagValue(text, end+len(comma), name)
	case comma != "" && (opening == '(' || opening == '['):
		// Unless the name is that of a variable, the second argument is often just another name.
		s, _ := quoted(text, end+len(comma), name)
		if found := text[s.start:s.end]; looksLikePassword(found) || opening == '(' && name == strings.ToUpper(name) && !isCredential(found) {
			return s
		}
	case nextCell.MatchString(rest):
		at := end + len(nextCell.FindString(rest))
		if found := word(text[at:], "|"); looksLikePassword(found) {
			return unquoted(text, at, name, found)
		}
	case strings.HasPrefix(rest, " ") && (isPassword(name) || name == strings.ToUpper(name)):
		// Only a space follows, as in SQL, .netrc and a Dockerfile, but also in a sentence.
		s, isQuoted := quoted(text, end+1, name)
		if !isQuoted {
			s = unquoted(text, end+1, name, strings.TrimRight(word(rest[1:], ";"), ".,)"))
		}
		if found := text[s.start:s.end]; isQuoted && name == "PASSWORD" || looksLikePassword(found) && !expression.MatchString(found) {
			return s
		}
	}
	return span{}
}

var (
	lineBreak = regexp.MustCompile(`^[^\n]*?(?:\r?\n|\\+n)( *)`)
	// blockStart matches the "|" or ">" before a block of text in YAML.
	blockStart = regexp.MustCompile(`^ +[|>][-+\d]{0,2} *(?:\r?\n|\\+[nr])`)
	// commandWord matches a flag or a path.
	commandWord = regexp.MustCompile(` (?:-|[.~]*/)`)
	// wordList matches a list in YAML whose items are single words.
	wordList = regexp.MustCompile(`^(?: *\r?\n *- +\S*[^\s:])+(?:\r?\n|$)`)
)

// block reads the lines of a YAML block whose "|" follows text[at].
func block(text string, at int, name string) (s span) {
	margin := 0
	for {
		m := lineBreak.FindStringSubmatch(text[at:min(at+longestName, len(text))])
		if m == nil || len(m[1]) < max(margin, 1) {
			return s
		}
		at += len(m[0])
		if margin == 0 {
			margin, s = len(m[1]), span{start: at, name: name}
		}
		at += len(upTo(text[at:], "\r\n"))
		s.end = at
	}
}

// assignedValue reads the value after the colon or equals sign at text[at]. Where it ends
// depends on the kind of text that it is in. The credential's name begins at text[start].
func assignedValue(text string, at, start int, name string, quotedName, inQuery bool) span {
	before, rest := text[:start], text[at+1:]
	if strings.HasSuffix(text[:at+1], MarkerPrefix) || strings.HasSuffix(before, "${") || strings.HasSuffix(before, "://") {
		return span{}
	}
	switch sign := text[at:min(at+2, len(text))]; sign {
	case "==", "::":
		return span{}
	case ":=", "=>":
		rest = rest[1:]
	}
	if blockStart.MatchString(rest) {
		return block(text, at, name)
	}
	if list := strings.TrimRight(wordList.FindString(rest), "\r\n"); list != "" && !isPlainWord(strings.Fields(list)[1]) {
		return span{start: at + 1 + len(list) - len(strings.TrimLeft(list, " \r\n-")), end: at + 1 + len(list), name: name}
	}
	spaced := strings.HasPrefix(rest, " ")
	rest = strings.TrimLeft(rest, " \t")
	if s, ok := quoted(text, len(text)-len(rest), name); ok {
		// In `input("Password: ")` the quote closes a string and does not open a value.
		if s.start < s.end && strings.IndexByte(" ,)]}", text[s.start]) >= 0 && !quotedName {
			return span{}
		}
		return s
	}
	if prefix := scheme.FindString(rest[:min(len(rest), 16)]); prefix != "" {
		rest = rest[len(prefix):]
	}

	var value string
	switch isEquals := text[at] == '='; {
	case inQuery:
		value = strings.TrimRight(word(rest, "&#"), ".,)")
	case quotedName:
		value = word(rest, ",}]")
	case strings.HasSuffix(strings.ToLower(name), "cookie") && strings.Contains(word(rest, ""), "="):
		value = line(rest)
	case startsLine(before) && !strings.HasPrefix(text[start:], "-"):
		value = line(rest)
		// Several words are a sentence or a command, unless this is a line of a .env file.
		isCommand := strings.ContainsAny(value, "=;&|") || commandWord.MatchString(value)
		if strings.Contains(value, " ") && (!isEquals || spaced || isCommand) && !strings.HasSuffix(name, "phrase") {
			if value = strings.TrimRight(word(rest, ""), ".,;"); isPlainWord(value) && (!isEquals || spaced) {
				return span{}
			}
		}
	default:
		// Within a sentence, as in "Invalid token: try again", a plain word is no credential.
		value = strings.TrimRight(word(rest, ";"), ".,)}")
		inFlow := strings.HasSuffix(strings.TrimRight(before, " "), "{")
		if (!isEquals || spaced) && !inFlow && (isPlainWord(strings.Trim(value, "!?:*")) || !spaced && !isEquals) {
			return span{}
		}
	}
	// A variable's value is taken as it stands, whatever it looks like.
	isVariable := name == strings.ToUpper(name) && !spaced
	if !isVariable && !inQuery && isCode(before, name, value, spaced && text[at] == '=') {
		return span{}
	}
	if isVariable && value != "" && strings.IndexByte("{[<", value[0]) >= 0 && looksLikePassword(value) && !strings.Contains(value, MarkerPrefix) {
		return span{start: len(text) - len(rest), end: len(text) - len(rest) + len(value), name: name}
	}
	return unquoted(text, len(text)-len(rest), name, value)
}

// isCode reports whether a value without quotes is an expression of a program.
func isCode(before, name, value string, isAssignment bool) bool {
	bare := strings.TrimRight(value, ",;):")
	if expression.MatchString(value) {
		return true
	}
	before = strings.TrimRight(before, " ")
	isArgument := strings.HasSuffix(before, "(") || strings.HasSuffix(before, ",") || strings.HasSuffix(value, ",")
	return identifier.MatchString(bare) && (isArgument && (isCredential(bare) || isCommonDefault(bare)) ||
		isAssignment && (strings.HasPrefix(name, "self.") || strings.HasPrefix(name, "this.") || bare == name || strings.Contains(bare, "_") && isCredential(bare)))
}

// unquoted returns the span of a value that has no quotes, unless it is no value at all.
func unquoted(text string, start int, name, value string) span {
	bare := strings.TrimRight(value, ",;")
	switch {
	case strings.HasPrefix(value, MarkerPrefix):
		value = text[start : start+max(len(value), strings.IndexByte(text[start:min(start+2*longestName, len(text))], ']')+1)]
	case !strings.ContainsFunc(bare, isAlphanumeric), placeholderWords[strings.ToLower(strings.TrimRight(bare, ".!"))], strings.IndexByte("{[<", bare[0]) >= 0,
		!isPassword(name) && plainPath.MatchString(bare), strings.HasPrefix(bare, "${"), strings.HasPrefix(bare, "$("):
		return span{}
	}
	return span{start: start, end: start + len(value), name: name}
}

// quoted reads a value in quotes, which may be escaped themselves or never closed.
func quoted(text string, at int, name string) (span, bool) {
	// A Python string may have a prefix letter before the quote.
	if at+1 < len(text) && strings.IndexByte("bfr", text[at]) >= 0 && strings.IndexByte(`"'`, text[at+1]) >= 0 {
		at++
	}
	rest := strings.TrimLeft(text[at:], `\`)
	if rest == "" || strings.IndexByte("\"'`", rest[0]) < 0 {
		return span{}, false
	}
	escapes, start := len(text)-len(rest)-at, len(text)-len(rest)+1
	end, slashes := start, 0
	for ; end < len(text); end++ {
		// Each level of quoting doubles the backslashes that belong to the value.
		if text[end] == rest[0] && slashes%(2*escapes+2) == escapes {
			end -= escapes
			break
		}
		if text[end] == '\n' && !strings.HasPrefix(text[start:], "-----") {
			break
		}
		if slashes++; text[end] != '\\' {
			slashes = 0
		}
	}
	return span{start: start + len(scheme.FindString(text[start:min(start+16, end)])), end: end, name: name}, true
}

// longestWord bounds how far a value is read, which keeps the scan linear.
const longestWord = 4096

// upTo returns the start of text, up to one of the stops or an escaped line end or quote.
// A quote with more of the word after it is part of the value, as in pa"ss.
func upTo(text, stops string) string {
	text = text[:min(len(text), longestWord)]
	for i := range len(text) {
		last := i
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(`nr"`, text[i+1]) >= 0 {
			last++
		} else if strings.IndexByte(stops, text[i]) < 0 {
			continue
		}
		isQuote := strings.IndexByte("\"'`", text[last]) >= 0
		if !isQuote || i == 0 || text[i-1] == ' ' || last+1 == len(text) || strings.IndexByte(" \t\r\n\"'`\\,;:.)]}/<>", text[last+1]) >= 0 {
			return strings.TrimRight(text[:i], `\`)
		}
	}
	return text
}

func word(text, stops string) string { return upTo(text, " \t\r\n\"'`<"+stops) }

func line(text string) string {
	text, _, _ = strings.Cut(upTo(text, "\r\n\""), " #")
	return strings.TrimRight(text, " \t")
}

// startsLine reports whether only indentation, a bullet, a line's number or "export" ends text.
func startsLine(text string) bool {
	text = strings.TrimRight(strings.TrimSuffix(text, "export "), " \t-+#>:0123456789")
	return text == "" || strings.HasSuffix(text, "\n") || strings.HasSuffix(text, `\n`)
}

// flagValue reads the word at text[at:], which follows a flag such as --password.
func flagValue(text string, at int, name string) span {
	rest := strings.TrimLeft(text[at:], " ")
	if s, ok := quoted(text, len(text)-len(rest), name); ok && !strings.HasPrefix(text[s.start:], "-") {
		return s
	}
	// A short plain word is prose, as in "the --token flag".
	value := strings.TrimRight(word(rest, ";"), ".,)")
	if strings.HasPrefix(value, "-") || isPlainWord(value) && (len(value) < MinLength || value == strings.ToUpper(value)) {
		return span{}
	}
	return unquoted(text, len(text)-len(rest), name, value)
}
