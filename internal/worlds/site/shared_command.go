package site

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// command searches a command's words, from the given one on.
func (s *placeSearch) command(words []string, from int) {
	if len(words) > 0 && databaseClient.MatchString(path.Base(words[0])) {
		s.serverHints = append(s.serverHints, words...)
	}
	for i := from; i < len(words); i++ {
		// A path that is only read holds fixed input, unless an observer reads it as the state.
		if s.part.role == observerRole || !isOnlyRead(words, i) {
			s.text(words[i])
		}
	}
}

var (
	// linkOrTarget fits the flags of cp with which its first paths are not plain sources.
	linkOrTarget = regexp.MustCompile(`^-(?:\w*[lst]|-link|-symbolic|-target)`)
	extractFrom  = regexp.MustCompile(`^-?\w*x\w*f$`)
)

// isOnlyRead reports whether a command is known to do no more than read its ith word.
func isOnlyRead(words []string, i int) bool {
	if i == 0 || words[i-1] == "<" {
		return i > 0
	}
	if redirect := slices.Index(words, ">"); redirect >= 0 {
		words = words[:redirect]
	}
	if i >= len(words) {
		return false
	}
	switch path.Base(words[0]) {
	case "cat":
		return true
	case "cp":
		return i < len(words)-1 && !slices.ContainsFunc(words, linkOrTarget.MatchString)
	case "tar":
		return extractFrom.MatchString(words[i-1])
	}
	return false
}

var (
	// lexeme fits an address, a quotation, a shell's operator, or a plain word.
	lexeme      = regexp.MustCompile(`[\w+.:-]+://[^\s'"<>|;]*|'[^']*'|"[^"]*"|\d?>|[<;|&\n()]|[^\s'"<>;|&()=,` + "`" + `]+`)
	keywordsDSN = regexp.MustCompile(`^(?:\w+\s*=\s*\S+\s+)*(?:host|dbname)\s*=`)
)

// text searches a word or a value, which may itself be a line for a shell, or JSON.
func (s *placeSearch) text(text string) {
	lexemes := lexeme.FindAllString(text, -1)
	switch slash := strings.Index(text, "/"); {
	case keywordsDSN.MatchString(text):
		s.address(text)
		return
	case len(lexemes) == 1 && lexemes[0] == text && !strings.ContainsAny(text, `'"`):
		s.name(text)
		return
	case slash >= 0 && strings.ContainsAny(filepath.Dir(text[slash:]), " ()&,='") && exists(filepath.Dir(text[slash:])):
		// The space or the sign is part of a folder's name.
		s.name(text[slash:])
		return
	}
	var words []string
	for _, lexeme := range append(lexemes, ";") {
		switch {
		case strings.Contains(separators, lexeme):
			s.command(words, 0)
			words = nil
		case lexeme[0] == '\'' || lexeme[0] == '"':
			words = append(words, lexeme[1:len(lexeme)-1])
		case strings.HasSuffix(lexeme, ">"):
			words = append(words, ">")
		case strings.Trim(lexeme, "/") != "": // a lone slash is a division
			words = append(words, lexeme)
		}
	}
}

// separators end one command of a shell script.
const separators = ";|&\n()"
