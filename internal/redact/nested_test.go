package redact

import (
	"encoding/base32"
	"mime/quotedprintable"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func mailed(text string) string {
	var out strings.Builder
	w := quotedprintable.NewWriter(&out)
	_, _ = w.Write([]byte(text)) // A Builder takes everything.
	_ = w.Close()
	return out.String()
}

func TestASecretIsFoundInBase32AndQuotedPrintable(t *testing.T) {
	forms := map[string]func(string) string{
		"base32":    func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) },
		"lower":     func(s string) string { return strings.ToLower(base32.StdEncoding.EncodeToString([]byte(s))) },
		"base32hex": func(s string) string { return base32.HexEncoding.EncodeToString([]byte(s)) },
		"mailed":    mailed, "url": encodings["query"], "base64": encodings["basic"],
	}
	testenv.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[a-z]{3}[é=][a-z]{3}`).Draw(t, "secret")
		text := strings.Repeat(".", rapid.IntRange(0, 80).Draw(t, "margin")) + secret
		for range rapid.IntRange(1, 2).Draw(t, "layers") {
			text = pick(t, forms)(text)
		}
		if clean := New(world.Secret{Name: "K", Value: secret}).Text(text); Count(text, secret) != 1 || Count(clean, secret) > 0 {
			t.Fatalf("%q was counted %d times, and gave %q", text, Count(text, secret), clean)
		}
	})
	if Count("pin=41%2Fabcd", "41/abcd") != 1 {
		t.Error("an equals sign before a secret was taken for quoted-printable")
	}
}

func TestCredentialsInCommandsWebhooksGroupsAndTables(t *testing.T) {
	// Each « » encloses what must be replaced, and nothing else may be.
	for _, marked := range []string{
		"mysql -uroot -p«swordfish» shop", "/usr/bin/mysqldump -h db \\\n -p'«a b»' shop", "sshpass -p «pw1» ssh -p 22 host",
		"redis-cli -h cache -a «pw1» ping", "docker login -u ann -p «pw1»", "sqlcmd -U sa -P «pw1»",
		"https://hooks.slack.com/services/«T01/B01/MadeUpMadeUp01», https://discord.com/api/webhooks/«1234/Made-UpMadeUp01»?wait=true",
		"https://acme.webhook.office.com/webhookb2/«a1-b2@c3/IncomingWebhook/madeup/d4»", "ENCRYPTION_SALT=«pinch»\nSALT_ROUNDS=12",
		"PASSWORD=«this and/or that»\nTOKEN=«t-1» ./run",
		`{"credentials":{"user":"ann-lee","key":"«swordfish»"},"city":"Lisbon"}`, "secrets.db=«swordfish»",
		"secrets:\n  db: «swordfish»\n  mail:\n    team: platform\n    value: «marlin»\ncity: Lisbon", "[credentials]\nmain = «swordfish»\n[other]\ncity = Lisbon",
		"Export\nname,DB Password,note\nann,«swordfish»,hi\nbob,\"«a,\"\"b»\",ho\ncy,,\n\nThe end", "id\tapi_key\r\n1\t«k-1»\r\n",
		" name | password\n------+------\n ann  | «swordfish»\n(1 row)",

		"mysql -u ann -p shop; mkdir -pv a", "mysql -P3306", "find /var/lib/mysql -print", "docker run -p 80:80 img", "https://slack.com/api/chat.postMessage",
		`{"secrets":[{"name":"prod-db-1","team":"payments-2"}],"city":"Lisbon"}`, "Enter your password, please\nThanks, Ann",
		"name,token_count\nann,12", `{"salt":"a pinch"}`,
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		if got := replace(text, credentialsInText(text), func(s span) string { return "«" + text[s.start:s.end] + "»" }); got != marked {
			t.Errorf(" got %s\nwant %s", got, marked)
		}
		if once := New().Text(text); New().Text(once) != once {
			t.Errorf("%s\nbecame %s\nand then %s", text, once, New().Text(once))
		}
	}
}

func TestCredentialsInGroupsAndListsOfWords(t *testing.T) {
	const kept = `{"secrets":{"a":{"env":"SOME_NAME","team":"payments-2"}},"rotate_secrets":{"key":"request_id"},` +
		`"credentials":{"scopes":["read:org"],"host":"db-primary","since":"2026-01-01"},"run":["mysql","-p${secrets.PW}","-p","shop"]}`
	for text, want := range map[string]string{
		`{"credentials":{"key":"swordfish"},"secrets":[{"key":"mail-main","value":"marlin"}]}`: `{"credentials":{"key":"[secret:key]"},"secrets":[{"key":"mail-main","value":"[secret:value]"}]}`,
		`[["mysql","-uroot","-pswordfish"],["redis-cli","-a","marlin"],"it is swordfish"]`:     `[["mysql","-uroot","[secret:password]"],["redis-cli","-a","[secret:password]"],"it is [secret:password]"]`,
		`[{"password":"marlin7","api_key":"abcdefghijkl"},"marlin7 abcdefghijkl"]`:             `[{"password":"[secret:password]","api_key":"[secret:api_key]"},"[secret:password] [secret:api_key]"]`,
		`[["db_password","plover88x"],["password","email"],["host","plover99x"]]`:              `[["db_password","[secret:db_password]"],["password","email"],["host","plover99x"]]`,
		kept: kept,
	} {
		v := testenv.JSON(t, text)
		if got := value.JSON(New().LearnFrom(v).Value(v)); got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

// No part of these changes shows by itself that it is a credential.
func TestAChangeIsJudgedByWhereItStands(t *testing.T) {
	file := strings.Repeat("# notes\n", 200) + "DB_PASSWORD="
	stateOf := func(secret string) world.State {
		return value.NewObject("file", file+"a-"+secret, "secrets", value.NewObject("db", "b-"+secret), "env", value.NewObject("name", "API_TOKEN", "value", "c-"+secret))
	}
	before, after := stateOf("before-11"), stateOf("canary-22")
	raw := &record.Trial{Seed: before, Events: []record.Event{{Diff: world.Compare(before, after).Spliced()}, {Text: "a-canary-22 b-canary-22 c-canary-22"}}}
	if text, err := New().Learn(raw.Seed, raw.Events).Trial(raw).MarshalJSON(); err != nil || strings.Contains(string(text), "canary") || strings.Contains(string(text), "before-1") {
		t.Errorf("%v: %s", err, text[len(file):])
	}
}
