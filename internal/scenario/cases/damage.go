package cases

import (
	"regexp"

	"github.com/proctor/proctor/internal/scenario/document"
)

// damages match the cells that a spreadsheet saves in place of the value that was typed. An
// expectation that forbids such a value would never match, so it would always pass.
var damages = []struct {
	form         *regexp.Regexp
	what, remedy string
}{
	{
		// A spreadsheet begins to shorten a number at twelve digits.
		regexp.MustCompile(`^-?\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d|\d{3})$`),
		"a long number that a spreadsheet has rounded", "format the column as text and enter the number again, or if this is the number, write its E as e",
	},
	{
		regexp.MustCompile(`^(?:#[¡¿]?(?:REF|VALUE|DIV/0|NAME|NUM|NULL|SPILL|CALC|ERROR|BEZUG|WERT|ZAHL|VALEUR|VALOR|VALORE|NOM|NOMBRE|NOME|RIF|WAARDE|NAAM|VERW)[!?]|#N/[ABD]|#NV|Err:5\d\d)$`),
		"a spreadsheet's error", "mend the formula or empty the cell, or if this text is meant, give the cases as JSON Lines",
	},
	{
		regexp.MustCompile(`^#{3,}$`),
		"what a spreadsheet shows for a value that does not fit", "widen the column and save again, or if this text is meant, give the cases as JSON Lines",
	},
	{
		// An apostrophe before a lower-case word with no digit is part of it, as in 's-Gravenzande.
		regexp.MustCompile(`^(?:=".*"|'[^\s'\p{Ll}][^\s']*|'[^\s']*\d[^\s']*|'true|'false|'[-+=@][^']*|'[\d\s.,:/-]+)$`),
		"marked as text in a way that only a spreadsheet reads", "remove the mark and list the column under `text` in cases, or if the mark is meant, give the cases as JSON Lines",
	},
}

// truthWord fits true and false as spreadsheets write them, in several languages.
var truthWord = regexp.MustCompile(`^(?:TRUE|FALSE|WAHR|FALSCH|VRAI|FAUX|VERDADERO|VERDADEIRO|VERO|FALSO|WAAR|ONWAAR|SANT|FALSKT|PRAWDA|FAŁSZ|ИСТИНА|ЛОЖЬ)$`)

// refuseDamage reports the column's first damaged cell, and whether it has one.
// asText says that the author has listed the column as text.
func (c column) refuseDamage(asText bool, problems *document.Problems) bool {
	ofFlags := c.as(flag) != nil
	for row, l := range c.lines {
		cell, at := c.cell(row), document.Pos{File: c.file, Line: l.number}
		for _, d := range damages {
			if d.form.MatchString(cell) {
				problems.Add(at, "the cell in the column %s is %s; %s", c.name, d.what, d.remedy)
				return true
			}
		}
		if !asText && !ofFlags && truthWord.MatchString(cell) {
			problems.Add(at, "%q in the column %s is a spreadsheet's true or false, but would be read as text; write true or false in every row, or list the column under `text` in cases", cell, c.name)
			return true
		}
	}
	return false
}
