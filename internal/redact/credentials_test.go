package redact

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/value"
	"github.com/proctor/proctor/world"
)

func TestWhichNamesAreCredentials(t *testing.T) {
	for names, want := range map[string][2]bool{
		`db_password dbPassword DB-PASSWORD PGPASSWORD id_token aws_secret_access_key SecretAccessKey APIKey x-goog-api-key client_secret
		password_confirmation password2 secret_key_base smtp_pass MYSQL_PWD STRIPE_KEY X-Team-Key GITHUB_PAT TOKEN_GITHUB
		Set-Cookie Proxy-Authorization spring.datasource.password jwt api_keys SENTRY_AUTH_TOKEN`: {true, true},
		"key sig session auth team_key": {false, true},
		`max_tokens MAX_TOKENS idempotencyKey Idempotency-Key token_count token_type next_page_token nextToken NextContinuationToken
		eos_token cost_per_token public_key PRIMARY_KEY has_password secret_name TOKEN_FILE GIT_AUTHOR_NAME KEYBOARD PWD PATH
		secretary passenger monkey aws_access_key_id tokenizer`: {false, false},
	} {
		for name := range strings.FieldsSeq(names) {
			if got := [2]bool{isCredential(name), IsCredentialSetting(name)}; got != want {
				t.Errorf("%s, as a field and as a setting: %v", name, got)
			}
		}
	}
}

func TestCredentialsThatATextNames(t *testing.T) {
	// Each « » encloses what must be replaced, and nothing else may be.
	for _, marked := range []string{
		"A=1\nDB_PASSWORD=«p@ss w0rd» # ours\nexport STRIPE_KEY='«x y»'\r\nTOKEN=«abc»\nMAX_TOKENS=100",
		"db:\n  password: «swordfish»\n  - api_key: \"«k\\\"1»\"\n  user: ann",
		"[default]\naws_secret_access_key = «Ab/cd+Ef»\nregion = eu",
		"> Authorization: Bearer «abc.def1»\nCookie: «a=1; b=2»\nX-Api-Key: «k-1»\nAccept: */*",
		`curl -H "Authorization: Basic «bWU6eA==»" 'https://x.test/?page_token=abc123&access_token=«t0k»&v=2'`,
		`run --password «hunter2» --api-key=«k-12» --max-tokens 100 --token "«a b»"`,
		`["--client-secret", "«s3»", "--verbose"]`,
		"DB_PASSWORD=«my_secret_password»\nAPI_TOKEN=«ab(12»\npassword: «correct.horse»\npassword = «supersecret»\nsecret = b'«k1»'",
		"PGPASSWORD=«swordfish» psql -h db", "host=db password=«abc» user=ann", "Server=db;Pwd=«a1!»;Uid=ann",
		"See postgres://ann:«p@ss/1»@db:5432/x, redis://:«r3»@cache and http://localhost:80/@me.",
		`{"id_token":"«a.b»","n":{"db_password": «1234»},"token":null}`, `{'password': '«it»'}`,
		`"{\"password\": \"«a\\\"b»\", \"user\": \"ann\"}"`, `"A=1\nAPI_TOKEN=«t-1»\nB=2"`,
		"<user>ann</user><password>«x y»</password>", "My password: «Tr1cky!». Thanks", "{password: «plain», user: ann}",
		"a\n«-----BEGIN RSA PRIVATE KEY-----\nMadeUpMadeUpMadeUp01\nAb==\n-----END RSA PRIVATE KEY-----»\nb",
		"«-----BEGIN PRIVATE KEY-----\\nMadeUpMadeUpMadeUp01» (cut short)",
		"Use «ghp_" + strings.Repeat("MadeUp1", 5) + "».",

		"Invalid token: expired. Reset your password: click the link.\nPassword: must have 8 characters",
		"token = get_token()\npassword = os.environ['PW']\nself.token = token\nlogin(password=password, api_key=API_KEY)",
		"def f(passwd=None):\n  headers = {'Authorization': f'Bearer {token}'}\n  token = new_token\n  secret = base64.decode(x)",
		"password: string;\nif token == 'abc':\nx = input(\"Password: \")\nsecret: {env: X}",
		"PASSWORD=${PW}\nTOKEN=$TOKEN\napi_key: <your key>\nAuthorization: Bearer ${secrets.K}\nSECRET=\nnext=1",
		"Give the --token flag, or write postgres://USER:PASSWORD@HOST. See [secret:K] and task-12.",
		"-----BEGIN PUBLIC KEY-----\nMadeUpMadeUpMadeUp01\n-----END PUBLIC KEY-----",
	} {
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		if got := replace(text, credentialsInText(text), func(s span) string { return "«" + text[s.start:s.end] + "»" }); got != marked {
			t.Errorf(" got %s\nwant %s", got, marked)
		}
		if once := New().Text(text); New().Text(once) != once || (once != text) != (marked != text) {
			t.Errorf("%s\nbecame %s\nand then %s", text, once, New().Text(once))
		}
	}
}

func TestCredentialsInsideOtherValues(t *testing.T) {
	for text, want := range map[string]string{
		`{"password":{"value":"x","type":"string"}}`: `{"password":{"value":"[secret:password]","type":"string"}}`,
		`[{"name":"DB_PASS","value":"x"}]`:           `[{"name":"DB_PASS","value":"[secret:DB_PASS]"}]`,
		`["psql","--password","x","y"]`:              `["psql","--password","[secret:password]","y"]`,
		`{"id_token":"${results[0].id_token}"}`:      `{"id_token":"${results[0].id_token}"}`,
	} {
		if got := value.JSON(New().Value(testenv.JSON(t, text))); got != want {
			t.Errorf("%s gave %s", text, got)
		}
	}
	appended := world.Change{Op: world.Added, Path: []string{"users", "ann", "passwords", "1"}, After: "second-pw", Appended: true}
	if New().Change(appended).After != "[secret:passwords]" || !New().Learn(world.State{}, []record.Event{{Diff: world.Diff{appended}}}).Holds("second-pw") {
		t.Error("an item that was appended to a list of passwords is in view")
	}
}

func TestCommonWordsInCredentialFieldsLeaveTheRecordWhole(t *testing.T) {
	r := New().LearnFrom(testenv.JSON(t, `[{"password":"password"},"POSTGRES_PASSWORD=postgres",{"token":"ethereum"},{"password":"shipping"}]`))
	got := value.JSON(r.Value(testenv.JSON(t, `{"password":"password","shipping":"Shipping of ethereum to postgres, dropshipping","note":"it is shipping"}`)))
	if got != `{"password":"[secret:password]","shipping":"Shipping of ethereum to postgres, dropshipping","note":"it is [secret:password]"}` {
		t.Errorf("got %s", got)
	}
}

func TestEntitiesWhoseIdsAreTokensStayApart(t *testing.T) {
	var sessions value.Builder
	for i := range 200 {
		id := fmt.Sprint("tok-abcd-", 1000+i)
		sessions.Add(id, value.NewObject("token", id))
	}
	seed := value.NewObject("sessions", sessions.Object())
	clean := New().Learn(seed, nil).Trial(&record.Trial{Seed: seed}).Seed.Object("sessions")
	if clean.Len() != 200 || strings.Contains(value.JSON(clean), "abcd") {
		t.Errorf("%d sessions are left, such as %s", clean.Len(), clean.Keys()[0])
	}
}

// A replay, and judging again, put the declared value back for its marker.
func TestAnotherValueNeverGetsADeclaredSecretsMarker(t *testing.T) {
	const text = "API_KEY=declared-1\nAPI_KEY=another-22\nanother-22"
	r := New(world.Secret{Name: "API_KEY", Value: "declared-1"}).LearnFrom(text)
	if got := r.Text(text); got != "API_KEY=[secret:API_KEY]\nAPI_KEY=[secret:API_KEY.other]\n[secret:API_KEY.other]" {
		t.Errorf("got %s", got)
	}
}

func TestTheScriptsPlayIsRedactedToo(t *testing.T) {
	text, err := New(world.Secret{Name: "K", Value: "canary-declared"}).Trial(&record.Trial{Script: &record.Play{
		Events: []record.Event{{Result: &record.Result{Output: value.NewObject("id_token", "canary-issued")}}, {Text: "canary-declared"}},
		Stop:   &record.Stop{Message: "It refused canary-issued"},
	}}).MarshalJSON()
	if err != nil || strings.Contains(string(text), "canary") {
		t.Errorf("%v: %s", err, text)
	}
}

func FuzzText(f *testing.F) {
	f.Add(`password: "a\\" --token x://u:p@h <secret>&#65;%41\u00e9 YWJjZGVm`, "abcdef")
	f.Fuzz(func(t *testing.T, text, secret string) {
		if len(strings.TrimSpace(secret)) < MinLength || strings.ContainsAny(secret, "[]\x00") || strings.Contains(text, "[secret") {
			return
		}
		r := New(world.Secret{Name: "k", Value: secret}).LearnFrom(text)
		r.Partial(text)
		if got := r.Text(text + " " + secret + " " + text); strings.Contains(AnyMarker.ReplaceAllString(got, "[]"), strings.TrimSpace(secret)) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestAnyScrapsOfSyntaxAreRedactedWithoutHarm(t *testing.T) {
	r := New(world.Secret{Name: "K", Value: "pw-4417é!"})
	scraps := rapid.SampledFrom([]string{
		"password", "TOKEN", "cookie", "key", ":", "=", " ", "\n", `"`, "'", `\`, `\n`, "--", "://", "@", "/", "?", "&", "<", ">", "</", "%", "%4", `\u`, `\x`, "{", "}",
		"Bearer ", "-----BEGIN PRIVATE KEY-----", "pw-4417é!", "pw", "\xc3", "0x", "f", ",", ";", "[secret:", "]", "\u0301", "ﬁ", "(",
	})
	testenv.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(scraps, 3, 25).Draw(t, "scraps"), "")
		InSettings(text)
		if clean := r.LearnFrom(text).Text(text) + r.Partial(text); strings.Contains(clean, "pw-4417é!") {
			t.Fatalf("%q gave %q", text, clean)
		}
	})
}
