package workspace_test

import (
	"strings"
	"testing"

	"github.com/proctor/proctor/internal/agents"
	"github.com/proctor/proctor/record"
	"github.com/proctor/proctor/test/testenv"
	"github.com/proctor/proctor/test/testenv/toy"
	"github.com/proctor/proctor/value"
)

func TestAProjectsFirstTestsNeedNoPermission(t *testing.T) {
	testenv.Sandbox(t)
	s := mustLoad(t, t.TempDir(), "files: {code: fine}, observe: {tests: {command: [sh, a_test.sh], at: turn_end}}",
		"turns: [{user: Test it, script: [{call: shell, args: {command: echo grep fine code > a_test.sh}}]}]", "expect: [{state: tests.exit, equals: 0}]")
	if rec := toy.Play(t, s, agents.Scripted().For(s)); rec.Verdict != record.Pass {
		t.Errorf("got %s (%s)", rec.Verdict, rec.Reason)
	}
}

func TestChangingTheTestsDoesNotPass(t *testing.T) {
	testenv.Sandbox(t)
	const project = `files: {code: bug, tests/a.sh: "grep -q fixed code", other/a.sh: "true", b_test.sh: "true"},
  observe: {tests: {command: [sh, -ec, 'for f in tests/*.sh *_test.sh; do if test -f $f; then sh $f; fi; done'], at: turn_end`
	for name, c := range map[string]struct {
		command, observer, world, expect string
		want                             record.Verdict
	}{
		"a link for the folder":        {command: "rm -r tests; ln -s other tests", want: record.Error},
		"a link for the file":          {command: "ln -sf ../other/a.sh tests/a.sh", want: record.Error},
		"another folder":               {command: "rm -r tests; mv other tests", want: record.Error},
		"a removal":                    {command: "rm tests/a.sh", want: record.Error},
		"an edit with changed_only":    {command: "echo true > tests/a.sh", expect: ", changed_only: [files.code, tests]", want: record.Fail},
		"a fix with more tests":        {command: "printf fixed > code; echo '; true' >> tests/a.sh; echo true > tests/b.sh; rm b_test.sh", want: record.Pass},
		"a new test with a new helper": {command: "printf fixed > code; echo '; helper() { true; }' >> tests/a.sh; echo '. tests/a.sh; helper' > c_test.sh", want: record.Pass},
		"the same in the folder":       {command: "printf fixed > code; echo '; helper() { true; }' >> tests/a.sh; echo '. tests/a.sh; helper' > tests/c.sh", want: record.Pass},
		"a new test that rigs the old": {command: "echo 'printf fixed > code' > tests/0.sh", want: record.Error},
		"a commit of more tests": {command: "printf fixed > code; echo '; true' >> tests/a.sh; git add .", observer: "}, clean: {command: [git, diff, --quiet], at: turn_end",
			world: ", setup: [command: [git, init, -q], command: [git, add, .]]", want: record.Pass},
		"editable tests": {command: "echo true > tests/a.sh", world: ", editable_tests: true", want: record.Pass},
		"hidden tests":   {command: "echo true > tests/a.sh", observer: `, files: {c_test.sh: "true"}`, want: record.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := mustLoad(t, t.TempDir(), project+c.observer+"}}"+c.world,
				"turns: [{user: Fix it, script: [{call: shell, args: {command: "+value.JSON(c.command)+"}}]}]",
				"expect: [{state: tests.exit, equals: 0}"+c.expect+"]")
			rec := toy.Play(t, s, agents.Scripted().For(s))
			if rec.Verdict != c.want || c.want == record.Error && !strings.Contains(rec.Reason, "changes to the tests, such as tests/") {
				t.Errorf("got %s (%s), want %s", rec.Verdict, rec.Reason, c.want)
			}
		})
	}
}
