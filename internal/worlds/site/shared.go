package site

// This file finds the databases, folders and addresses that a world names outside its trial. A
// world that names any is shared. Anything that looks like such a place counts, unless it is known
// to be code or read-only. A false match only makes trials wait, while a missed one can give a
// wrong verdict.

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/proctor/proctor/internal/eval/expr"
	"github.com/proctor/proctor/internal/scenario/worldfile"
	"github.com/proctor/proctor/internal/sys/walk"
	"github.com/proctor/proctor/value"
)

// A place is a file, a folder or a server outside the trial.
type place struct {
	// path is set for a file or a folder, and address, as HOST:PORT, for a server.
	// With neither, the place is unknown and may be any other.
	path, address string
	// reason tells the user why the world counts as shared.
	reason string
}

// sharedPlaces returns nil for a fresh world.
func sharedPlaces(given value.Object, s *Settings) (places []place) {
	if given.Bool("fresh") {
		return nil
	}
	if given.Has("fresh") {
		places = append(places, place{reason: "it says `fresh: false`"})
	}
	for _, p := range slices.Concat(s.setup, s.teardown, s.Servers, s.services, s.observers) {
		places = append(places, s.placesOf(p)...)
	}
	return places
}

func (s *Settings) placesOf(p Part) []place {
	if p.role == serviceRole && p.Has("command") {
		// The port on which a service listens says nothing about where it keeps its state.
		p.Object = walk.MapTexts(p.Without("url"), nil, strings.NewReplacer(worldfile.Port, "").Replace).(value.Object)
	}
	search := placeSearch{part: p, unread: slices.Clone(s.files)}
	return search.all()
}

// A placeSearch finds the places that one part names.
type placeSearch struct {
	part Part
	// unread are the scenario's files that have not been searched yet.
	unread []file
	// serverHints are the settings of a database client that has no whole address.
	serverHints []string
	found       []place
	// hasAddress says that the part names an address, even if it is the trial's own.
	hasAddress bool
}

var (
	// codeVariable fits the variables that say where programs and libraries are.
	codeVariable   = regexp.MustCompile(`^(?:(?:PYTHON|NODE_|CLASS|GEM_|(?:DY)?LD_LIBRARY_)?PATH|VIRTUAL_ENV|JAVA_HOME|GOROOT)$`)
	serverVariable = regexp.MustCompile(`(?i)^(?:PG|POSTGRES|MYSQL|REDIS|MONGO|MONGODB|DB|DATABASE)_?(?:HOST|PORT|DB|DATABASE)$|\w_HOST$`)
	databaseClient = regexp.MustCompile(`^(?:psql|pg_restore|createdb|dropdb|mysql|mariadb|redis-cli|mongosh)$`)
	attached       = regexp.MustCompile(`(?i)\battach\s+(?:database\s+)?['"]([^'"]+)`)
)

func (s *placeSearch) all() []place {
	p := s.part
	if dsn := p.Text("dsn"); isPostgres(dsn) {
		s.address(dsn)
	} else {
		s.path(dsn)
	}
	for _, m := range attached.FindAllStringSubmatch(p.Text("sql"), -1) {
		s.path(sqlitePath(m[1]))
	}
	s.path(p.Text("folder"))
	if p.Has("url") {
		s.address(p.Text("url"))
	}
	for _, v := range p.Object.Object("headers").All() {
		s.text(expr.TextOrEmpty(v))
	}
	if command := Words(p.Get("command")); len(command) > 0 {
		s.file(command[0])
		s.file(".env")
		s.command(command, 1)
	}
	for name, v := range p.Object.Object("env").All() {
		if serverVariable.MatchString(name) {
			s.serverHints = append(s.serverHints, expr.TextOrEmpty(v))
		}
		if !codeVariable.MatchString(name) {
			s.text(expr.TextOrEmpty(v))
		}
	}
	hints := strings.Join(s.serverHints, " ")
	if hints != "" && !s.hasAddress && !isPerTrial(p.String()) && !strings.Contains(hints, worldfile.Scratch) {
		s.found = append(s.found, place{reason: p.Label + " reaches a database or a host outside the trial"})
	}
	return s.found
}

func isPerTrial(text string) bool {
	return strings.Contains(text, worldfile.Unique) || strings.Contains(text, worldfile.Port)
}

var (
	fileScheme  = regexp.MustCompile(`^(?:\w+:)?(?:sqlite|file|unix|duckdb)[\w+]*:(?://)?`)
	hostAndPort = regexp.MustCompile(`^(?:.*@)?(?:(?:localhost|[\w-]+(?:\.[\w-]+)+|\[[\d:a-f]+\]):\d+|[a-z][\w-]*:\d{4,5})(?:/|$)`)
	shortFlag   = regexp.MustCompile(`^(?:-\w|@)`)
)

// name searches one word, which may be an address, a path, or neither.
func (s *placeSearch) name(name string) {
	switch scheme := fileScheme.FindString(name); {
	case scheme != "":
		name, _, _ = strings.Cut(name[len(scheme):], "?")
		// After three slashes, some programs read an absolute path and others a relative one.
		s.possiblePath(strings.TrimPrefix(name, "/"))
		if strings.Count(name, "/") > 1 {
			s.possiblePath(name)
		}
	case strings.Contains(name, "://") || hostAndPort.MatchString(name):
		s.address(name)
	case drive.MatchString(name):
		s.possiblePath(name)
	default:
		for item := range strings.SplitSeq(shortFlag.ReplaceAllString(name, ""), ":") {
			s.possiblePath(item)
		}
	}
}

var databaseFile = regexp.MustCompile(`\.(?:db|sqlite3?|duckdb)$`)

func (s *placeSearch) possiblePath(name string) {
	s.file(name)
	if rest, rooted := strings.CutPrefix(path.Clean(name), "/"); rooted {
		// A word such as /mcp or /api/v1 is the path of a URL.
		if top, _, _ := strings.Cut(rest, "/"); !exists("/"+top) && (!databaseFile.MatchString(name) || strings.Contains(name, worldfile.Scratch)) {
			return
		}
	}
	if dir := s.part.Text("dir"); filepath.IsAbs(dir) && databaseFile.MatchString(name) && !filepath.IsAbs(name) && !strings.Contains(name, worldfile.Scratch) {
		name = filepath.Join(dir, name)
	}
	if !holdsNoState(name) {
		s.path(name)
	}
}

// file searches the text of a script or of settings under `files`, whether it is written out
// in the scenario or copied.
func (s *placeSearch) file(name string) {
	if i := slices.IndexFunc(s.unread, func(f file) bool { return f.path == relative(name) && isText(f.content) }); i >= 0 {
		content := string(s.unread[i].content)
		s.unread = slices.Delete(s.unread, i, i+1)
		s.text(content)
	}
}

func (s *placeSearch) path(name string) {
	// The folder above the scratch folder belongs to the trial too.
	inTrial := path.Join("scratch", relative(name))
	switch {
	case name == "" || isPerTrial(name):
		return
	case filepath.IsAbs(name) || path.IsAbs(name) || drive.MatchString(name):
	case fs.ValidPath(inTrial):
		return
	default:
		name = filepath.Join(os.TempDir(), "trial", inTrial)
	}
	s.found = append(s.found, place{path: name, reason: s.part.Label + " names " + name})
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// programStarts are the first bytes of a script, and of a program for Linux, Windows or macOS.
var programStarts = []string{"#!", "\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}

// holdsNoState reports whether a path is code, a certificate, a device or a read-only file.
func holdsNoState(name string) bool {
	if isScript(name) || slices.Contains([]string{".sql", ".go", ".pem", ".crt"}, path.Ext(name)) ||
		strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/dev/shm") {
		return true
	}
	info, err := os.Stat(name)
	if err != nil || !filepath.IsAbs(name) || !info.Mode().IsRegular() {
		return false
	}
	start := make([]byte, 4)
	if f, err := os.Open(name); err == nil {
		_, _ = io.ReadFull(f, start)
		f.Close()
	}
	isProgram := slices.ContainsFunc(programStarts, func(prefix string) bool { return strings.HasPrefix(string(start), prefix) })
	return isProgram || info.Mode()&0o222 == 0
}
