package redact

import (
	"hash/maphash"
	"strings"
)

// This file finds the credentials in a text. It looks for cues, which are three bytes
// in any case, and reads more closely only where it finds one.

// A reader returns the credential that the cue at text[at] leads to, or an empty span.
type reader func(text string, at int) span

var (
	// cues has the reader for each cue. It is nil for a cue that is part of a credential's name.
	cues = map[uint32]reader{}
	// mayBeCue is indexed by a hash of three bytes, and saves nearly all look-ups in cues.
	mayBeCue [1 << 13]bool
)

func init() {
	add := func(read reader, list string) {
		for text := range strings.SplitSeq(list, ",") {
			cue := shift(shift(shift(0, text[0]), text[1]), text[2])
			cues[cue], mayBeCue[hashOfCue(cue)] = read, true
		}
	}
	add(nil, "pas,pwd,sec,key,tok,aut,ook,jwt,pat,cre,sig,ses,bea,sal")
	// The word "pw" is too short for a cue, so it is combined with each byte that can end a name.
	add(nil, "pw=,pw:,pw\",pw',pw\\,pw>,pw ,pw\t,pw\r,pw\n")
	add(vendorKey, "sk-,sk_,rk_,ghp,gho,ghs,ghu,git,glp,xox,hf_,npm,whs")
	add(urlPassword, "://")
	add(privateKey, "---")
	add(driverPassword, "@tc,@un")
	add(flagPassword, " -u,--u, -p, -a, -w")
}

// shift appends c, in lower case, to the last two bytes of cue.
func shift(cue uint32, c byte) uint32 { return cue<<8&0xffffff | uint32(c|0x20) }

func hashOfCue(cue uint32) uint32 { return cue * 0x9e3779b1 >> 19 }

// nextCue returns the position of the first cue at or after text[from], or -1.
func nextCue(text string, from int) (at int, read reader) {
	var cue uint32
	for i := from; i < len(text); i++ {
		if cue = shift(cue, text[i]); mayBeCue[hashOfCue(cue)] {
			if read, ok := cues[cue]; ok {
				return i - 2, read
			}
		}
	}
	return -1, nil
}

// credentialsInText returns where the values of credentials stand in text, in order.
func credentialsInText(text string) []span { return cachedScan(scanSeed, text, scanColoured) }

var scanSeed = maphash.MakeSeed()

// scanColoured reads past a terminal's colour codes, such as those that grep puts around a name.
func scanColoured(text string) []span {
	if plain := unescape(text, "\x1b"); plain.escapes != nil {
		return plain.search(scan)
	}
	return scan(text)
}

func scan(text string) (found []span) {
	var others []span
	done, nameEnd, tableEnd := 0, 0, 0
	for at, read := nextCue(text, 0); at >= 0; at, read = nextCue(text, max(at+1, done)) {
		var s span
		if read != nil {
			s = read(text, at)
		} else if at >= nameEnd {
			for nameEnd = at; nameEnd < len(text) && isNameByte(text[nameEnd]); {
				nameEnd++
			}
			var cells []span
			if at >= tableEnd {
				cells, tableEnd = inTable(text, at)
			}
			s, others = afterName(text, nameEnd), append(append(others, cells...), inGroup(text, nameEnd)...)
		}
		if s.start < s.end && s.start >= done {
			if !isPlaceholder(text[s.start:s.end]) {
				found = append(found, s)
			}
			done = s.end
		}
	}
	return merged(text, append(found, others...))
}
