package redact

import (
	"regexp"
	"strings"
)

// This file finds the credentials that have no name before them, by their shape.

const longestAddress = 512

// hostAndPort fits an address with no password, whose path may hold an @.
var hostAndPort = regexp.MustCompile(`^(?:\d+|\$\{\w+\})[/?#,]`)

// urlPassword reads the password of the URL whose "://" is at text[at]. The
// URL need not be valid: a password often holds a / or an @ that should have been escaped.
func urlPassword(text string, at int) span {
	if !strings.HasPrefix(text[at:], "://") {
		return span{}
	}
	at += len("://")
	address := word(text[at:min(at+longestAddress, len(text))], "")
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
	if !strings.HasPrefix(text[at:], "-----BEGIN ") {
		return span{}
	}
	return span{start: at, end: at + len(pemBlock.FindString(text[at:])), name: "private_key"}
}

// vendorKeyShape fits the keys of well-known services.
var vendorKeyShape = regexp.MustCompile(`^(?:sk-|sk_|rk_|gh[posu]_|github_|glpat-|xox[bp]-|hf_|npm_|whsec_)[\w-]{29,}`)

// vendorKey reads a key that is known by its prefix, which begins at text[at].
func vendorKey(text string, at int) span {
	if at > 0 && isNameByte(text[at-1]) {
		return span{}
	}
	// A real key has digits and capitals, which a name such as npm_config_registry_timeout lacks.
	key := vendorKeyShape.FindString(text[at:])
	if !strings.ContainsAny(key, "0123456789") || key == strings.ToLower(key) {
		return span{}
	}
	return span{start: at, end: at + len(key), name: "api_key"}
}

var (
	driverAddress = regexp.MustCompile(`^@(?:tcp|unix)\(`)
	userFlag      = regexp.MustCompile(`^(?:-u|--user)[ =]["']?[\w.@-]*[A-Za-z][\w.@-]*:([^\s"'/][^\s"']*)`)
)

// driverPassword reads the password in app:PASSWORD@tcp(db:3306)/shop, whose @ is text[at].
func driverPassword(text string, at int) span {
	if !driverAddress.MatchString(text[at:]) {
		return span{}
	}
	before := text[max(at-longestAddress, 0):at]
	_, password, _ := strings.Cut(before[strings.LastIndexAny(before, " \t\n\"'")+1:], ":")
	return span{start: at - len(password), end: at, name: "password"}
}

// userPassword reads the password in `curl -u ann:PASSWORD`. Other programs take
// a user and a group in that form, so the word curl must come earlier.
func userPassword(text string, at int) span {
	m := userFlag.FindStringSubmatchIndex(text[at:min(at+longestAddress, len(text))])
	if m == nil || !strings.Contains(text[max(at-longestAddress, 0):at], "curl ") {
		return span{}
	}
	return span{start: at + m[2], end: at + len(strings.TrimRight(text[at:at+m[3]], `\`)), name: "password"}
}
