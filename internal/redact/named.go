package redact

import (
	"regexp"
	"strings"
)

// This file finds the credentials that a text names itself: in JSON, XML, .env,
// YAML, INI and header lines, flags, URLs and PEM blocks. The text is often a
// fragment, malformed or in prose, so no parser of these formats would read it.

const longestName = 80

var nameBytes = byteSet(letters + "0123456789_-.")

func isNameByte(c byte) bool { return nameBytes[c] }

func byteSet(chars string) (set [256]bool) {
	for _, c := range chars {
		set[c] = true
	}
	return set
}

// isSign has the bytes that may come before a credential. The scan skips all others.
var isSign = byteSet(":=>-_")

// credentialsInText returns where the values of credentials stand in text, in order.
func credentialsInText(text string) (found []span) {
	for i, done := 0, 0; i < len(text); i++ {
		if !isSign[text[i]] {
			continue
		}
		if s := credentialAt(text, i); s.start < s.end && s.start >= done {
			if !isPlaceholder(text[s.start:s.end]) {
				found = append(found, s)
			}
			done, i = s.end, max(i, s.end-1)
		}
	}
	return found
}

// credentialAt returns the credential that the sign at text[i] introduces, or an empty span.
func credentialAt(text string, i int) span {
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, "://"):
		return urlPassword(text, i+len("://"))
	case rest[0] == ':' || rest[0] == '=':
		return assigned(text, i)
	case rest[0] == '>':
		return element(text, i)
	case strings.HasPrefix(rest, "-----BEGIN "):
		return privateKey(text, i)
	case strings.HasPrefix(rest, "--") && (i == 0 || !isNameByte(text[i-1])):
		return flagValue(text, i)
	}
	return vendorKey(text, i)
}

var (
	scheme = regexp.MustCompile(`^(?i:bearer|basic|token) +`)
	// reference fits what only stands for a credential: a marker, a variable, a
	// template's placeholder or a mask.
	reference = regexp.MustCompile(`^(?i:(?:bearer|basic|token) +)?(?:(?:\[secret:[^\]]+\])+|\$\{.*\}|\$\(.*\)|\$[A-Z_]+|\{\{.*\}\}|\{[A-Za-z_.]+\}|<[A-Za-z_ -]+>|%s|\*+|\.\.\.|PASSWORD)$`)
	// expression fits a call, an index or a member of an object that programs often have.
	expression = regexp.MustCompile(`^(?:[A-Za-z_][\w.]*[(\[]|(?:self|this|os|process|env|config|cfg|settings|options|opts|args|params|req|request|res|response|data|user|var)\.[A-Za-z_])`)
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
	name = text[start:end]
	for name != "" && (name[0] == '-' || name[0] == '.') {
		name = name[1:]
	}
	return name, start
}

// assigned reads the value after the colon or equals sign at text[at], if a credential's name is before it.
func assigned(text string, at int) span {
	end := at
	for end > 0 && (text[end-1] == ' ' || text[end-1] == '\t') {
		end--
	}
	quotedName := end > 0 && (text[end-1] == '"' || text[end-1] == '\'')
	if quotedName {
		end = len(strings.TrimRight(text[:end-1], `\`))
	}
	name, start := nameBefore(text, end)
	before, rest := text[:start], text[at+1:]
	inQuery := text[at] == '=' && (strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&"))
	// A URL's "key" or "sig" is a credential if it is long enough to be one.
	if !isCredential(name) && !(inQuery && IsCredentialSetting(name) && len(word(rest, "&#")) >= 20) {
		return span{}
	}
	return assignedValue(text, at, start, name, quotedName, inQuery)
}

// assignedValue finds where the value ends, which depends on the kind of text that it is in.
// The credential's name begins at text[start].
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
	spaced := strings.HasPrefix(rest, " ")
	rest = strings.TrimLeft(rest, " \t")
	if s, ok := quoted(text, len(text)-len(rest), name); ok {
		// In `input("Password: ")` the quote ends a text, and begins no value.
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
		isCommand := strings.ContainsAny(value, "=/;&|") || strings.Contains(value, " -")
		if strings.Contains(value, " ") && (!isEquals || spaced || isCommand) {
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
	if isVariable := name == strings.ToUpper(name) && !spaced; !isVariable && !inQuery && isCode(before, name, value, spaced && text[at] == '=') {
		return span{}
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
	case !strings.ContainsFunc(bare, isAlphanumeric), placeholderWords[strings.ToLower(bare)], strings.IndexByte("{[<", bare[0]) >= 0,
		strings.HasPrefix(bare, "${"), strings.HasPrefix(bare, "$("):
		return span{}
	}
	return span{start: start, end: start + len(value), name: name}
}

// quoted reads a value in quotes, which may be escaped themselves or never closed.
func quoted(text string, at int, name string) (span, bool) {
	// Python's texts may have a letter before the quote.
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
func upTo(text, stops string) string {
	text = text[:min(len(text), longestWord)]
	for i := range len(text) {
		if strings.IndexByte(stops, text[i]) >= 0 || text[i] == '\\' && i+1 < len(text) && strings.IndexByte(`nr"`, text[i+1]) >= 0 {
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

// flagValue reads the word after a flag such as --password, also in a list of quoted words.
func flagValue(text string, at int) span {
	end := at
	for end < len(text) && end-at <= longestName && isNameByte(text[end]) {
		end++
	}
	name, rest := text[at+2:end], text[end:]
	if !isCredential(name) {
		return span{}
	}
	if after := strings.TrimLeft(rest, `\"'`); len(after) < len(rest) && strings.HasPrefix(after, ",") {
		rest = after[1:]
	} else if !strings.HasPrefix(rest, " ") {
		return span{}
	}
	rest = strings.TrimLeft(rest, " ")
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

// element reads <password>...</password>, whose first tag ends at text[at].
func element(text string, at int) span {
	name, start := nameBefore(text, at)
	if !strings.HasSuffix(text[:start], "<") || !isCredential(name) {
		return span{}
	}
	end := at + 1 + len(upTo(text[at+1:], "<\n"))
	if !strings.HasPrefix(text[end:], "</"+name) {
		return span{}
	}
	return span{start: at + 1, end: end, name: name}
}

// hostAndPort fits an address with no password, whose path may hold an @.
var hostAndPort = regexp.MustCompile(`^(?:\d+|\$\{\w+\})[/?#,]`)

// urlPassword reads the password of the URL whose authority starts at text[at]. The
// URL need not be valid: a password often holds a / or an @ that should have been escaped.
func urlPassword(text string, at int) span {
	const longest = 512
	address := word(text[at:min(at+longest, len(text))], "")
	colon := strings.IndexAny(address, ":/?#[")
	if colon < 0 || address[colon] != ':' {
		// A long user name alone is a token, as in https://TOKEN@github.com.
		if end := strings.IndexAny(address, "@/?#"); end >= 20 && address[end] == '@' {
			return span{start: at, end: at + end, name: "user"}
		}
		return span{}
	}
	rest := address[colon+1:]
	end := strings.IndexByte(rest, '@')
	if end < 0 || hostAndPort.MatchString(rest) {
		return span{}
	}
	// The password ends at the first @ that is followed by something like a host, or else at the last @.
	for {
		host, next := upTo(rest[end+1:], "@/?,"), strings.IndexByte(rest[end+1:], '@')
		if next < 0 || next > len(host) && strings.ContainsAny(host, ".:") {
			break
		}
		end += next + 1
	}
	if end == 0 && colon >= minLearnt {
		return span{start: at, end: at + colon, name: "user"}
	}
	return span{start: at + colon + 1, end: at + colon + 1 + end, name: "password"}
}

var pemBlock = regexp.MustCompile(`^-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\+[nr])*` +
	`((?:[\w-]+: [^\n\\]*(?:\s|\\+[nr])+)*[A-Za-z0-9+/=]{8}(?:[A-Za-z0-9+/=]|\\+/|(?:\s|\\+[nr])+[A-Za-z0-9+/=]{16})*` +
	`(?:(?:(?:\s|\\+[nr])+[A-Za-z0-9+/=]+){0,2}(?:\s|\\+[nr])*-----END [A-Z0-9 ]+-----)?)`)

// privateKey reads a PEM block, even one that is cut short.
func privateKey(text string, at int) span {
	return span{start: at, end: at + len(pemBlock.FindString(text[at:])), name: "private_key"}
}

// vendorPrefixes begin the keys of well-known services.
var vendorPrefixes = words("sk- sk_ rk_ ghp_ gho_ ghs_ ghu_ github_ glpat- xoxb- xoxp- hf_ npm_ whsec_")

// vendorKey reads a key that is known by its prefix, whose last byte is text[at].
func vendorKey(text string, at int) span {
	const shortest = 30
	if at < 2 || at+shortest > len(text) || !isNameByte(text[at+shortest-1]) || text[at-1] < 'a' {
		return span{}
	}
	start := at
	for start > 0 && at-start < 7 && isNameByte(text[start-1]) {
		start--
	}
	if !vendorPrefixes[text[start:at+1]] {
		return span{}
	}
	end := at
	for end < len(text) && isNameByte(text[end]) && text[end] != '.' {
		end++
	}
	// A real key has digits and capitals, which a name such as npm_config_registry_timeout lacks.
	key := text[start:end]
	if end-at < shortest || !strings.ContainsAny(key, "0123456789") || key == strings.ToLower(key) {
		return span{}
	}
	return span{start: start, end: end, name: "api_key"}
}
