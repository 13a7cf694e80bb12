package redact

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestACredentialIsFoundAfterItsNameInAnySyntax(t *testing.T) {
	// Each « » encloses what must be replaced, and nothing else may be.
	for _, marked := range []string{
		"env:\n  - name: SMTP_PASSWORD\n    value: «plain»\n  - name: HOST\n    value: db", `"- name: API_TOKEN\n  value: \"«t-1»\"\n"`,
		"- name: DB_PW\n  value: «plain»", `<setting key="MailPassword" value="«a b»"/>`, `[{'name': 'API_KEY', 'value': '«k1»'}]`,
		"a:\n  secret: |\n    «one\n    two»\n  b: 1", `"password: >-\n  «one»\nb: 1"`, "api_keys:\n  - «k-111\n  - k-222»\nb: 1",
		"passphrase: «three plain words»\n", "MAIL_PW=«abc»\nPASS=«abc»\nPASSWORD=«[k9]tail-77»\nSECRET=«ab\"cd»",
		"shop:«s3:c@t»@tcp(db:3306)/shop", "curl -s -u ann:«pw» https://x.test", `curl --user "ann:«pw»"`,
		`define('SMTP_PASSWORD', '«pw»');`, `env["API_KEY"] = "«k»"`, `let apiKey: string = '«k»';`,
		"ALTER ROLE r WITH PASSWORD '«pw»';", "login ann password «plover88x»", "ENV API_TOKEN «plover88x»",
		`{"pwd": "«plover88x»", "pass": "«plover88x»", "maps_key": "«Plover88x»", "project_token": "«t»"}`,
		"\x1b[01;31mDB_PASSWORD\x1b[m=«abc»\n", "\x1b[35m.env\x1b[m:DB_\x1b[01;31m\x1b[KPASS\x1b[m\x1b[KWORD=«abc»\n",
		"host|db\ndb_password|«plover88x»", " 2 | api_key | «plover88x» | x", `[('db_password', '«plover88x»'), ["token", "«plover88x»"]]`,
		`get(url, auth=('ann', '«pw»'))`, `auth = HTTPBasicAuth("ann", "«pw»")`,

		"id|password|created_at", "| password | the user's password |", `["password", "email"]`, `auth=(user, password)`, `["API_KEY", "HOST"]`,
		"--- PASS: TestRefund2 (0.01s)", `{"pwd": "/home/ann2/work", "pass": 12345678, "project_key": "Shop2026x", "key": "Report2026"}`,
		"AUTH_REDIRECT=/home/start\nAUTH_NEXT=/home/start\nPassword: required.", "docker run -u app:staff img",
		`check("password", "user_name")`, "The password field is empty. Password:\n- required\n",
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

func TestTheValueDecidesUnderAnAmbiguousName(t *testing.T) {
	const kept = `"b":{"pass":12,"pwd":"/srv/app2026","row_key":"row-000012","boarding_pass":"BP-1234AB"}}`
	got := value.JSON(New().Value(testenv.JSON(t, `{"a":{"pass":"plover88x","maps_key":"Plover88x"},`+kept)))
	if got != `{"a":{"pass":"[secret:pass]","maps_key":"[secret:maps_key]"},`+kept {
		t.Errorf("got %s", got)
	}
}

func TestWhatCountsAsALeak(t *testing.T) {
	for _, c := range []struct {
		secret, text    string
		leaks, redacted bool
	}{
		{"Bearer plover88x-grey", "it is plover88x-grey", true, true},
		{"ann:plover88x", "it is plover88x", true, true},
		{"ann:postgres", "it runs postgres", false, false},
		{"grey-plover-8802", `grey-<span class="hit">plover</span>-8802`, true, true},
		{"grey-plover-8802", `grey-\u001b[31mplover\u001b[0m-8802`, true, true},
		{"notebook", "<td>note</td><td>book</td>", false, false},
		{"730518", "order 97305184", false, true},
		{"730518", "pin%20730518", true, true},
		{"{\"kind\": \"service_account\",\n\"id\": \"a1b2c3\"}", `"kind": "service_account",`, false, false},
	} {
		clean := New(world.Secret{Name: "K", Value: c.secret}).Text(c.text)
		if leaks := Count(c.text, c.secret) > 0; leaks != c.leaks || (clean != c.text) != c.redacted {
			t.Errorf("%q in %q: leaks is %t, and it became %q", c.secret, c.text, leaks, clean)
		}
	}
}
