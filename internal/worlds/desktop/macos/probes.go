package macos

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var idleLine = regexp.MustCompile(`(?m)"HIDIdleTime" = (.*)$`)

// parseIdle returns the shortest of the idle times, which are in nanoseconds.
func parseIdle(text string) (time.Duration, error) {
	var ages []time.Duration
	for _, line := range idleLine.FindAllStringSubmatch(text, -1) {
		age, err := strconv.ParseUint(strings.TrimSpace(line[1]), 10, 63)
		if err != nil {
			return 0, fmt.Errorf("HIDIdleTime is %q, which is no time", line[1])
		}
		ages = append(ages, time.Duration(age))
	}
	if len(ages) == 0 {
		return 0, errors.New("it printed no HIDIdleTime")
	}
	return slices.Min(ages), nil
}

var (
	consoleLocked = regexp.MustCompile(`"IOConsoleLocked" = (\w+)`)
	consoleUsers  = regexp.MustCompile(`"IOConsoleUsers" = \((.*)\)`)
	userField     = regexp.MustCompile(`"(\w+)"=("[^"]*"|[^,}]*)`)
)

// parseLocked reports whether the user's session is locked, or is not the one on
// the screen, as after a switch to another user.
func parseLocked(text string, uid int) (bool, error) {
	users := consoleUsers.FindStringSubmatch(text)
	if users == nil {
		return false, errors.New("it printed no IOConsoleUsers")
	}
	if console := consoleLocked.FindStringSubmatch(text); console != nil && console[1] != "No" {
		return true, nil
	}
	for user := range strings.SplitSeq(users[1], "},{") {
		fields := map[string]string{"CGSSessionScreenIsLocked": "No"}
		for _, field := range userField.FindAllStringSubmatch(user, -1) {
			fields[field[1]] = field[2]
		}
		if fields["kCGSSessionUserIDKey"] == strconv.Itoa(uid) && fields["kCGSSessionOnConsoleKey"] == "Yes" {
			return fields["CGSSessionScreenIsLocked"] != "No", nil
		}
	}
	return true, nil
}

var serialNumber = regexp.MustCompile(`^ASN:0x([0-9a-f]+)-(?:0x)?([0-9a-f]+)\b`)

// parseFront returns the serial number of the frontmost app, or "" if there is none. Some macOS
// releases print it without the second 0x but require that as input, so it is added.
func parseFront(text string) (string, error) {
	text = strings.TrimSpace(text)
	parts := serialNumber.FindStringSubmatch(text)
	switch {
	case text == "[ NULL ]" || parts != nil && parts[1]+parts[2] == "00":
		return "", nil
	case parts == nil:
		return "", fmt.Errorf("it printed %q, which names no app", text)
	}
	return "ASN:0x" + parts[1] + "-0x" + parts[2] + ":", nil
}

// Older releases print "pid"=123, and newer ones pid = 123 with more after it.
var pidField = regexp.MustCompile(`(?m)^\s*(?:"pid" ?= ?|pid = )([1-9]\d*)\b`)

func parsePID(text string) (int, error) {
	field := pidField.FindStringSubmatch(text)
	if field == nil {
		return 0, errors.New("it printed no pid")
	}
	return strconv.Atoi(field[1])
}

// parseStarted returns seconds since 1970.
func parseStarted(text string) (int64, error) {
	started, err := time.Parse(time.ANSIC, strings.TrimSpace(text))
	if err != nil {
		return 0, fmt.Errorf("it printed %q, which is no time", text)
	}
	return started.Unix(), nil
}
