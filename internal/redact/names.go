package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/proctor/proctor/value"
)

// This file decides which names are those of credentials. A name is read as words,
// so db_password, dbPassword and DB-PASSWORD are the same.

type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

var (
	// credentialEndings name a credential even at the end of a longer word, as in PGPASSWORD.
	credentialEndings = strings.Fields(`password passwords passwd passphrase requirepass secret apikey apikeys secretkey privatekey
		accesskey accesstoken refreshtoken authtoken apitoken idtoken sessiontoken setcookie`)
	// credentialAfter has the words that name a credential only after certain others.
	credentialAfter = map[string]wordSet{
		"key":           keyKinds,
		"keys":          keyKinds,
		"tokens":        words("api access auth refresh"),
		"pass":          words("db database smtp mail ftp sql mysql pg redis admin user root proxy"),
		"salt":          words("encryption password hash auth secret key"),
		"cookie":        words("set session auth http"),
		"authorization": words("proxy http x"),
	}
	keyKinds = words(`api secret private access signing encryption master license auth client account shared
		subscription deploy ssh admin role hmac jwt webhook`)
	// settingWords name a credential among the variables and headers that are given
	// to a program. In a tool's result they are mostly data.
	settingWords = words("key keys secrets auth authorization pass pat sig signature session cookie cookies credential credentials creds bearer")
	// notCredential has the words before "token" or "key" that make it a cursor, a
	// model's unit of text or a database's key.
	notCredential = words(`page next prev previous continuation pagination paging cursor sync delta skip resume idempotency
		cancel cancellation lock version concurrency max min per first last start end stop eos bos pad unk sep mask input output
		design color base quote native from to public publishable primary foreign sort partition cache routing object issue`)
	// booleanPrefixes begin the name of a flag or count, as in has_password.
	booleanPrefixes = words("is has have use uses require requires need needs allow show hide enable disable include num")
	// credentialSuffixes may follow a credential's name, as in password_confirmation.
	credentialSuffixes = words("value string plain plaintext confirm confirmation hash b base hex pem header old new prod production dev test staging live")
	// metadataWords end the name of a setting that describes a credential but does not hold one.
	metadataWords = words(`file path dir sock url uri endpoint host domain env name id type method mode provider count limit length size
		ttl timeout expiry lifetime seconds minutes prefix enabled required user username scope region algorithm
		redirect callback backend subject chars`)
)

// plainHeader matches the headers that only describe a request.
var plainHeader = regexp.MustCompile(`(?i)^(?:accept|content-type|user-agent|origin|.*version)$`)

// A nameKind says whether the field of that name holds a credential.
type nameKind int

const (
	ordinary nameKind = iota
	// ambiguous is for a name such as "pass" or "openai_key". Its value decides, by [looksGenerated].
	ambiguous
	credential
)

// kinds saves splitting the same few names into words again and again.
var kinds cache[string, nameKind]

// kindOf judges the name of a field in any data.
func kindOf(name string) nameKind {
	switch cue, _ := nextCue(name, 0); {
	case name == "auth" || name == "pwd" || name == "pw":
		return ambiguous
	case cue < 0 && !strings.EqualFold(name[max(len(name)-2, 0):], "pw"):
		return ordinary
	case len(name) > longestName:
		return kindByWords(name)
	}
	// The name may be a slice of a large text, which the cache must not keep alive.
	return kinds.get(strings.Clone(name), 1000, kindByWords)
}

// credentialPart matches a part of each word that can name a credential in data. The words in
// capitals count only in the names of variables.
var credentialPart = regexp.MustCompile(`(?i:pas|pw|sec|key|tok|riz|ook|jwt|salt|cred)|_.*AUTH|AUTH.*_|_PAT$`)

func kindByWords(name string) nameKind {
	// The names of variables and of custom headers are recognized wherever they stand.
	isSetting := strings.Contains(name, "_") && name == strings.ToUpper(name) || len(name) > 2 && strings.EqualFold(name[:2], "x-")
	switch {
	case !credentialPart.MatchString(name):
		return ordinary
	case namesCredential(name, isSetting):
		return credential
	case namesCredential(name, true) && !strings.EqualFold(name, "key") && !strings.EqualFold(name, "keys"):
		return ambiguous
	}
	return ordinary
}

func isCredential(name string) bool { return kindOf(name) == credential }

// IsCredentialSetting reports whether a variable, a header or a URL's parameter that
// is given to a program or a server holds a credential.
func IsCredentialSetting(name string) bool { return namesCredential(name, true) }

// looksLikePassword reports whether text is one word of letters and digits, as many passwords are.
func looksLikePassword(text string) bool {
	return len(text) >= minLearnt && strings.ContainsAny(text, "0123456789") && strings.ContainsAny(text, letters) &&
		!strings.ContainsAny(text, " \n") && !pathOrURL.MatchString(text)
}

var pathOrURL = regexp.MustCompile(`^(?:~?/|\.\.?/|[A-Za-z]:\\|\w+://)`)

// looksGenerated reports whether the value under an ambiguous name is a credential. Ids
// are mostly in one case, so all but a short name for "password" need both cases.
func looksGenerated(name, text string) bool {
	return looksLikePassword(text) && (len(name) <= len("pass") && isPassword(name) || text != strings.ToLower(text) && text != strings.ToUpper(text))
}

func namesCredential(name string, isSetting bool) bool {
	list := splitWords(name)
	for len(list) > 1 && credentialSuffixes[list[len(list)-1]] {
		list = list[:len(list)-1]
	}
	if len(list) == 0 || len(list) > 1 && booleanPrefixes[list[0]] || metadataWords[list[len(list)-1]] || name == "PWD" || name == "pwd" || name == "pw" {
		return false
	}
	for i, word := range slices.Backward(list) {
		before := ""
		if i > 0 {
			before = list[i-1]
		}
		switch {
		case slices.ContainsFunc(credentialEndings, func(ending string) bool { return strings.HasSuffix(word, ending) }),
			word == "pwd", word == "pw" && i == len(list)-1, (word == "jwt" || word == "salt" && isSetting) && i == len(list)-1,
			credentialAfter[word][before], len(list) == 1 && (word == "cookie" || word == "authorization"):
			return true
		case word == "token", isSetting && (settingWords[word] || strings.HasSuffix(word, "token")):
			return !notCredential[before] && (before != "project" || word == "token")
		case !isSetting:
			// In data only the last word counts, so token_symbol and password_policy are not credentials.
			return false
		}
	}
	return false
}

// wordStart matches a word in camel case, which may follow an abbreviation, as in APIKey.
var wordStart = regexp.MustCompile(`[A-Z][a-z]+|[a-z]+`)

// splitWords returns the words of a name in lower case. Digits separate words, and are dropped.
func splitWords(name string) []string {
	return strings.FieldsFunc(strings.ToLower(wordStart.ReplaceAllString(name, " $0 ")), func(r rune) bool { return r < 'a' || r > 'z' })
}

// fieldName returns the name that decides whether o[key] is a credential. That is the key itself,
// except in {"password": {"value": ...}}, in {"name": "password", "value": ...} and within a group.
func fieldName(parent string, o value.Object, key string) string {
	depth, parentKey := memberOf(parent)
	if key == "value" || key == "Value" || key == "plaintext" {
		for _, name := range []any{parentKey, o.Get("name"), o.Get("Name"), o.Get("key"), o.Get("Key"), o.Get("field")} {
			if name, _ := name.(string); fieldLike.MatchString(name) && isCredential(name) {
				return name
			}
		}
	}
	// In an object such as {"key": ..., "value": ...}, "key" holds a name and not a credential.
	if depth >= 0 && !isCredential(key) && (!strings.EqualFold(key, "key") || !o.Has("value") && !o.Has("Value")) {
		return parent + "." + key
	}
	return key
}

var fieldLike = regexp.MustCompile(`^[\w.-]{1,80}$`)

// itemName returns the name that decides whether list[i] is a credential. That is the name of the
// list, except for an entity in a group, the word that a command takes as its password, and a name with its value.
func itemName(parent string, list []any, i int) string {
	item, isText := list[i].(string)
	_, isEntity := list[i].(value.Object)
	flag, _ := list[max(i-1, 0)].(string)
	followsFlag := isText && strings.HasPrefix(flag, "-") && !strings.HasPrefix(item, "-")
	switch depth, key := memberOf(parent); {
	case followsFlag && !strings.ContainsAny(flag, "= ") && isCredential(flag[1:]):
		return strings.TrimLeft(flag, "-")
	case followsFlag && passwordFlag.MatchString(command(list[:i])),
		len(item) > 2 && item[:2] == "-p" && passwordFlag.MatchString(command(list[:i])+"-p"):
		return "password"
	case len(list) == 2 && i == 1 && looksLikePassword(item) && fieldLike.MatchString(flag) && isCredential(flag):
		return flag
	case isEntity && depth >= 0:
		return parent + "._"
	default:
		// A list within a group, such as its scopes, is judged by its own name.
		return key
	}
}

// command returns the last words of a list, each with a space after it.
func command(list []any) (text string) {
	for _, item := range list[max(len(list)-32, 0):] {
		word, _ := item.(string)
		text += word[:min(len(word), longestName)] + " "
	}
	return text
}

var (
	// placeholderWords stand where a credential would, in code, schemas and error messages.
	placeholderWords = words(`true false yes no on off null nil none undefined empty unset str string text int bytes bool any optional required
		number integer boolean object array missing invalid expired revoked denied granted approved pending failed hidden redacted option argument parameter instead`)
	// commonDefaults are the usual defaults of local servers. They are hidden in their
	// own field, but to hide them everywhere would garble text.
	commonDefaults = words(`password passphrase secret postgres postgresql mariadb rabbitmq mongodb minioadmin keycloak administrator
		database changeme example default localhost development production testing username placeholder
		ollama lm-studio not-needed sk-no-key-required`)
)

func isCommonDefault(text string) bool {
	lower := strings.ToLower(text)
	return commonDefaults[lower] || placeholderWords[lower]
}

// isPassword reports whether a name is that of a credential that people choose, which may well
// be a plain word. A "token" that is a plain word is more likely a currency or a piece of text.
func isPassword(name string) bool {
	lower := strings.ToLower(name)
	return strings.Contains(lower, "pass") || strings.Contains(lower, "pw")
}

// isJustAWord reports whether a credential's value is likelier to be an ordinary word.
func isJustAWord(name, text string) bool {
	return isPlainWord(text) && !isPassword(name) && !strings.Contains(strings.ToLower(name), "key")
}

// isPlainWord reports whether text could be a word of any sentence.
func isPlainWord(text string) bool {
	size := utf8.RuneCountInString(text)
	if size > 15 || strings.TrimLeftFunc(text, unicode.IsLetter) != "" {
		return false
	}
	return size == 0 || text[1:] == strings.ToLower(text[1:]) || text == strings.ToUpper(text) || text[0] >= 0x80
}
