package macos

import (
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The samples follow the forms that these tools are reported to print. None was
// taken from a Mac.
const (
	hidSample = `+-o Root  <class IORegistryEntry, id 0x100000100, retain 31>
  +-o J314sAP  <class IOPlatformExpertDevice, id 0x100000213, registered, matched, active, busy 0 (2904 ms), retain 36>
    +-o IOResources  <class IOResources, id 0x100000215, registered, matched, active, busy 0 (51 ms), retain 45>
      +-o IOHIDSystem  <class IOHIDSystem, id 0x1000004c1, registered, matched, active, busy 0 (0 ms), retain 21>
          {
            "IOClass" = "IOHIDSystem"
            "HIDParameters" = {"HIDClickTime"=500000000,"HIDIdleTime"=1}
            "HIDIdleTimeDelta" = 7
            "HIDIdleTime" = 2500000125
          }
`
	ours    = `{"kCGSSessionOnConsoleKey"=Yes,"kSCSecuritySessionID"=100004,"kCGSSessionUserNameKey"="tester","kCGSessionLongUserNameKey"="Tester, A.","kCGSSessionUserIDKey"=501}`
	another = `{"kCGSSessionOnConsoleKey"=No,"CGSSessionScreenIsLocked"=Yes,"kCGSSessionUserIDKey"=502}`
)

func rootSample(consoleLocked string, users ...string) string {
	return `+-o Root  <class IORegistryEntry, id 0x100000100, retain 31>
    {
      "IOKitBuildVersion" = "Darwin Kernel Version 24.1.0"
      "IOConsoleLocked" = ` + consoleLocked + `
      "IOConsoleUsers" = (` + strings.Join(users, ",") + `)
    }
`
}

// reads checks that each of the good texts gives its value, and each bad one an error.
func reads[T comparable](t *testing.T, parse func(string) (T, error), good map[string]T, bad ...string) {
	t.Helper()
	for text, want := range good {
		if got, err := parse(text); got != want || err != nil {
			t.Errorf("got %v, %v; want %v from\n%s", got, err, want, text)
		}
	}
	for _, text := range append(bad, "") {
		if got, err := parse(text); err == nil {
			t.Errorf("got %v, want an error from\n%s", got, text)
		}
	}
}

func TestInputAge(t *testing.T) {
	with := func(age string) string { return strings.Replace(hidSample, "2500000125", age, 1) }
	reads(t, parseIdle, map[string]time.Duration{
		hidSample:              2500000125,
		with("0"):              0,
		hidSample + with("40"): 40,
		with("86400000000000"): 24 * time.Hour,
	}, with("-1"), with("18446744073709551615"), with("<00e40b54>"), with(""), hidSample+with("soon"), rootSample("No", ours))
}

func TestLock(t *testing.T) {
	field := func(text string) string { return strings.Replace(ours, "{", "{"+text+",", 1) }
	older := strings.Replace(rootSample("No", ours), `"IOConsoleLocked" = No`, "", 1)
	reads(t, func(text string) (bool, error) { return parseLocked(text, 501) }, map[string]bool{
		rootSample("No", ours):          false,
		older:                           false,
		rootSample("No", another, ours): false,
		rootSample("No", ours, another): false,
		rootSample("No", field(`"CGSSessionScreenIsLocked"=No`)): false,

		rootSample("Yes", ours):                                   true,
		rootSample("No", field(`"CGSSessionScreenIsLocked"=Yes`)): true,
		rootSample("No", field(`"CGSSessionScreenIsLocked"=1`)):   true,
		// Nobody is logged in, someone else is, or the user was switched.
		rootSample("No"): true,
		rootSample("No", strings.Replace(ours, "501", "5010", 1)):                                         true,
		rootSample("No", strings.Replace(ours, "=Yes", "=No", 1), strings.Replace(ours, "501", "502", 1)): true,
	}, hidSample)
}

func TestFrontmost(t *testing.T) {
	reads(t, parseFront, map[string]string{
		"ASN:0x0-0x14b14b:\n": "ASN:0x0-0x14b14b:",
		"ASN:0x0-14b14b:\n":   "ASN:0x0-0x14b14b:",
		"ASN:0x0-0x0:\n":      "",
		"[ NULL ] \n":         "",
	}, "ASN:", "lsappinfo: unrecognized command")
	reads(t, parsePID, map[string]int{
		`"pid"=123` + "\n": 123,
		`"pid = 9" ASN:0x0-0x14b14b:` + "\n    parent pid = 1\n    pid = 55687 !cgsConnection type=\"Foreground\"\n": 55687,
	}, `"pid"=[ NULL ]`, `"pid"=0`)
}

func TestStartTime(t *testing.T) {
	reads(t, parseStarted, map[string]int64{
		"Tue Nov 14 22:13:20 2023    \n": 1700000000,
		"Sun Sep  9 01:46:40 2001\n":     1000000000,
	}, "Di 14 Nov 22:13:20 2023")
}
