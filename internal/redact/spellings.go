package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/proctor/proctor/value"
)

// spellings returns a secret as it is, and as it appears in quotes, in a URL and
// in base64, each once. Space around it, such as a file's last newline, is no
// part of it.
func spellings(secret string) []string {
	trimmed := strings.TrimSpace(secret)
	list := []string{trimmed, url.QueryEscape(trimmed), url.PathEscape(trimmed), strings.ReplaceAll(url.QueryEscape(trimmed), "+", "%20")}
	// Go's encoder escapes <, > and &, Python's all that is not ASCII, and PHP's a slash too.
	byGo, _ := json.Marshal(trimmed) // a string always encodes
	byPython := escapeWide(value.JSON(trimmed))
	for _, quoted := range []string{value.JSON(trimmed), string(byGo), byPython, strings.ReplaceAll(byPython, "/", `\/`), strconv.Quote(trimmed)} {
		list = append(list, quoted[1:len(quoted)-1])
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		list = append(list, encoding.EncodeToString([]byte(secret)), encoding.EncodeToString([]byte(trimmed)))
		// Within longer text, as in a Basic header, a secret may begin at any of
		// a group's three bytes. These are the digits that its bits alone decide.
		for offset := range 3 {
			digits := encoding.EncodeToString(append(make([]byte, offset), trimmed...))
			if from, to := (8*offset+5)/6, 8*(offset+len(trimmed))/6; to-from >= MinLength {
				list = append(list, digits[from:to])
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

func escapeWide(text string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			b.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
