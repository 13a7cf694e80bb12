package redact

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
)

// This file finds the credentials whose name does not stand right before them: the
// members of a group such as "secrets", and the cells of a table's column.

var (
	// groupName matches the name of a group of credentials, or the path of a member with its last key.
	groupName = regexp.MustCompile(`(?i)([^.]*?)(?:secrets|credentials?|creds|passwords|api.?keys)(?:(\..+)?\.(.+))?$`)
	// groupStart matches what opens a group in JSON, code, YAML or INI.
	groupStart = regexp.MustCompile(`^(?:\\*["']?\]? *[:=]\s*[{\[]|:\r?\n( +)|\]\r?\n)`)
	memberName = regexp.MustCompile(`([\w-]+)\\*["']? *[:=]`)
	// notMember matches a sentence, a date, a file, a host, a mail address and a placeholder.
	notMember = regexp.MustCompile(`\s|^\d{4}-\d\d|^[a-z][\w.@/+-]*\.[a-z]{2,6}$|\$\{`)
	// memberMetadataWords adds to metadataWords for the members of a group. A name that ends in one is not a credential.
	memberMetadataWords = words("status state title description format version account email owner arn at by expires created updated")
)

// memberOf says how deep a name such as "secrets.db.value" lies in a group, and returns its last
// key. The depth is 0 for the group itself, and -1 for a name outside any. A longer name
// counts as a level, since it may be that of a tool, as in rotate_secrets.
func memberOf(name string) (depth int, key string) {
	// This quick test passes over most names.
	if !strings.Contains(name, ".") && kindOf(name) == ordinary {
		return -1, name
	}
	switch m := groupName.FindStringSubmatch(name); {
	case m == nil:
		return -1, name
	case m[3] != "":
		return 1 + min(len(m[1]), 1) + strings.Count(m[2], "."), m[3]
	}
	return 0, name
}

// isMemberCredential judges a value within a group. Below the first level a group holds
// entities, most of whose fields only describe a credential.
func isMemberCredential(depth int, key, text string) bool {
	list := append([]string{""}, splitWords(key)...)
	last := list[len(list)-1]
	if len(text) < MinLength || notMember.MatchString(text) || pathOrURL.MatchString(text) || metadataWords[last] || memberMetadataWords[last] {
		return false
	}
	return depth == 1 || last == "value" || last == "key" && looksLikePassword(text) || looksGenerated(key, text)
}

// inGroup returns the credentials in the group whose name ends at text[end], if it is one.
func inGroup(text string, end int) (found []span) {
	group, _ := nameBefore(text, end)
	if depth, _ := memberOf(group); depth != 0 || !groupStart.MatchString(text[end:]) {
		return nil
	}
	m := groupStart.FindStringSubmatch(text[end:])
	start := end + len(m[0])
	body, _, _ := strings.Cut(text[start:min(start+longestWord, len(text))], "\n[")
	if m[1] != "" {
		body = text[start:max(start, min(block(text, end, "").end, start+len(body)))]
	}
	depth, done := 1+strings.Count(m[0], "["), 0
	for _, at := range memberName.FindAllStringSubmatchIndex(body, -1) {
		for _, c := range body[done:at[0]] {
			if depth += strings.Count("{[", string(c)) - strings.Count("}]", string(c)); depth == 0 || depth == 1 && strings.HasSuffix(m[0], "[") {
				return found
			}
		}
		// In YAML, what is indented further lies deeper.
		name, margin := group+strings.Repeat("._", depth-1), body[strings.LastIndexByte(body[:at[0]], '\n')+1:at[0]]
		if m[1] != "" && at[0] > 0 && margin != m[1] {
			name += "._"
		}
		key := body[at[2]:at[3]]
		if s := valueAfter(text, key, start+at[2], start+at[3], false); holdsCredential(name+"."+key, text[s.start:s.end]) {
			found = append(found, s)
		}
		done = at[0]
	}
	return found
}

// headings matches the first line of a table, and gives its separator. Unlike a
// sentence, it has no space after a comma.
var headings = regexp.MustCompile(`^\x{feff}?(?:[\w .-]{0,40}(\|)[\w .|-]*|"?[\w .-]{0,40}"?(?:([,;\t])"?(?:\w[\w .-]{0,40})?"?)+)\r?\n`)

// inTable returns the credentials in the columns of a table, if text[at] is on the line of
// its headings. It also returns where that table or line ends.
func inTable(text string, at int) (found []span, end int) {
	start := strings.LastIndexByte(text[:at], '\n') + 1
	first, _, more := strings.Cut(text[start:], "\n")
	if end = start + len(first); !more || !headings.MatchString(text[start:end+1]) {
		return nil, end
	}
	m := headings.FindStringSubmatch(text[start : end+1])
	reader := csv.NewReader(strings.NewReader(text[start:]))
	reader.Comma, reader.LazyQuotes = rune((m[1] + m[2])[0]), true
	names, _ := reader.Read()
	if !slices.ContainsFunc(names, func(name string) bool { return kindOf(name) != ordinary }) {
		return nil, end
	}
	for {
		// A separator line below the headings may have a different number of cells.
		cells, err := reader.Read()
		from, to := end, start+int(reader.InputOffset())
		if cells == nil || err != nil && strings.ContainsFunc(cells[0], isAlphanumeric) {
			return found, end
		}
		for i, cell := range cells[:min(len(cells), len(names))] {
			if cell = strings.TrimSpace(cell); !strings.Contains(text[from:to], cell) {
				cell = strings.ReplaceAll(cell, `"`, `""`)
			}
			if skip := strings.Index(text[from:to], cell); skip >= 0 {
				from += skip + len(cell)
				if name := strings.Trim(names[i], " \ufeff\""); holdsCredential(name, cell) && strings.ContainsFunc(cell, isAlphanumeric) {
					found = append(found, span{start: from - len(cell), end: from, name: name})
				}
			}
		}
		end = to
	}
}
