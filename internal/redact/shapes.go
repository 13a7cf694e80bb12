package redact

import (
	"regexp"
	"strings"
)

// This file finds the credentials that have no name before them, by their shape.

const longestAddress = 512

// hostAndPort matches an address with no password, whose path may hold an @.
var hostAndPort = regexp.MustCompile(`^(?:\d+|\$\{\w+\})[/?#,]`)

// webhook matches the address of a chat's webhook, whose path is all that it takes to post there.
var webhook = regexp.MustCompile(`^(?:hooks\.(?:slack|slack-gov|zapier)\.com/\w+/|(?:\w+\.)?discord(?:app)?\.com/api/(?:v\d+/)?webhooks/|` +
	`[\w.-]+\.office(?:365)?\.com/webhook\w*/|api\.telegram\.org/bot)([\w/@:-]{16,})`)

// urlPassword reads the password or the secret path of the URL whose "://" is at text[at]. The
// URL need not be valid: a password often holds a / or an @ that should have been escaped.
func urlPassword(text string, at int) span {
	if !strings.HasPrefix(text[at:], "://") {
		return span{}
	}
	at += len("://")
	address := word(text[at:min(at+longestAddress, len(text))], "")
	if m := webhook.FindStringSubmatchIndex(address); m != nil {
		return span{start: at + m[2], end: at + m[3], name: "webhook"}
	}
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

// vendorKeyShape matches the keys of well-known services.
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

// driverPassword reads the password in app:PASSWORD@tcp(db:3306)/shop, whose @ is text[at].
func driverPassword(text string, at int) span {
	if !strings.HasPrefix(text[at:], "@tcp(") && !strings.HasPrefix(text[at:], "@unix(") {
		return span{}
	}
	before := text[max(at-longestAddress, 0):at]
	_, password, _ := strings.Cut(before[strings.LastIndexAny(before, " \t\n\"'")+1:], ":")
	return span{start: at - len(password), end: at, name: "password"}
}

// passwordFlag matches a command up to its password. Other programs use the same flags for other things.
var passwordFlag = regexp.MustCompile(strings.ReplaceAll(`(?:^|[^\w/.-]|bin/|\\n)(?:(?:mysql\w*|mariadb[\w-]*|7za?|(?:un)?rar)… -p|sshpass -p ?|`+
	`(?:mongo[a-z]*|\w+ login)… -p |redis-cli… -a |(?:sqlcmd|bcp|(?:un)?zip)… -P ?|ldap[a-z]+… -w |curl… (?:-u ?|--user[ =])["']?[\w.@-]*:)$`,
	"…", `(?: (?:[^\n;|&]|\\\n)*)?`))

var flagAndUser = regexp.MustCompile(`^(?:(?: -u ?|--user[ =])["']?[\w.@-]*:| -[pPaw] ?)`)

// flagPassword reads the password in `mysql -pPASSWORD` or `curl -u ann:PASSWORD`, whose flag is at text[at].
func flagPassword(text string, at int) span {
	end := at + len(flagAndUser.FindString(text[at:min(at+longestAddress, len(text))]))
	if end == at || !passwordFlag.MatchString(text[max(at-longestAddress, 0):end]) {
		return span{}
	}
	if s, ok := quoted(text, end, "password"); ok && text[end-1] != ':' {
		return s
	}
	return unquoted(text, end, "password", word(text[end:], ";"))
}
