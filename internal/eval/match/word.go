package match

import "strings"

// WordAt returns where text holds the key as a word of its own, or -1.
func WordAt(text, key string) int {
	for from := 0; key != ""; {
		at := strings.Index(text[from:], key)
		if at < 0 {
			break
		}
		at += from
		if !InWord(text, at-1) && !InWord(text, at+len(key)) {
			return at
		}
		from = at + 1
	}
	return -1
}

// InWord reports whether the byte at the index is an ASCII letter or digit. It is false outside the text.
func InWord(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at]
	return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
