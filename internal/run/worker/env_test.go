package worker

import "testing"

func TestARunReadsOnlyTheVariablesThatAreAllowed(t *testing.T) {
	policy := Policy{Env: []string{"PLAIN", "TEAM_*", "KEY:vendor", "AZURE_*:vendor"}}
	for name, want := range map[string]struct{ anywhere, forVendor bool }{
		"PLAIN": {true, true}, "TEAM_KEY": {true, true},
		"KEY": {false, true}, "AZURE_KEY": {false, true},
		"PLAINER": {}, "MY_TEAM_KEY": {}, "PATH": {},
	} {
		env := &guardedEnv{policy: policy, getenv: func(string) string { return "set" }}
		if anywhere, forVendor := env.get(name) != "", env.getForVendor(name) != ""; anywhere != want.anywhere || forVendor != want.forVendor {
			t.Errorf("%s can go anywhere: %v, and to its vendor: %v", name, anywhere, forVendor)
		}
		if refused := env.explain(nil) != nil; refused == want.anywhere {
			t.Errorf("after reading %s, the set-up is refused: %v", name, refused)
		}
	}
}
