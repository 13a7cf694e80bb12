package sandbox

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// This file decides which files a sandbox has.

// system has patterns for the system's programs and the settings that they need. The rest
// of /etc is left out, since it holds credentials that root could read.
var system = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store
	/etc/alternatives /etc/ld.so.* /etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts /etc/localtime /etc/os-release
	/etc/protocols /etc/services /etc/mime.types /etc/terminfo /etc/fonts /etc/python3* /etc/perl /etc/java*
	/etc/ssl/certs /etc/ssl/openssl.cnf /etc/ca-certificates /etc/pki/ca-trust /etc/pki/tls/certs /etc/crypto-policies`)

// projects are the folders under /usr where container images keep a user's own code. They are hidden.
var projects = []string{"/usr/src", "/usr/local/src"}

// A mount is what appears at a path in the sandbox. option is the bubblewrap flag that creates it.
type mount struct{ option, source string }

const (
	readable = "--ro-bind"
	writable = "--bind"
	link     = "--symlink"
	empty    = "--tmpfs"
)

// mounts are keyed by paths that have no link in them.
type mounts map[string]mount

// mountArguments returns the arguments that give a sandbox its files.
func (s Sandbox) mountArguments(dir string) []string {
	m := mounts{}
	for _, pattern := range system {
		paths, _ := filepath.Glob(pattern) // The patterns are well formed.
		m.show(readable, paths...)
	}
	m.show(readable, slices.Concat(interpreters(), s.Read)...)
	home, _ := os.UserHomeDir()
	hidden := slices.Concat(s.Hide, projects, []string{home, os.TempDir()})
	for path := range private.Range {
		hidden = append(hidden, path.(string))
	}
	for _, path := range hidden {
		if path, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
			m[path] = mount{option: empty}
		}
	}
	m.show(writable, s.Write...)
	m["/tmp"], m[HomeInside], m[dir] = mount{writable, s.Tmp}, mount{writable, s.Home}, mount{writable, s.Work}
	m.isolateFromTmp(s.Tmp)

	// The first process is bubblewrap, and its folder in /proc would lead to that program's file outside.
	arguments, sealed := []string{"--proc", "/proc", empty, "/proc/1", "--dev", "/dev"}, []string{"/proc/1", "/proc", "/"}
	// In this order, a folder comes before what is inside it.
	for _, path := range slices.Sorted(maps.Keys(m)) {
		entry, around := m[path], m.enclosing(path)
		showing := around.source != "" && around.source != s.Tmp
		switch info, err := os.Stat(path); {
		case entry.option == link && showing, entry.option == empty && !showing && filepath.Dir(path) != "/tmp":
		case entry.option != empty:
			arguments = append(arguments, entry.option, entry.source, path)
		case err == nil && !info.IsDir():
			arguments = append(arguments, readable, os.DevNull, path)
		default:
			arguments, sealed = append(arguments, empty, path), append(sealed, path)
		}
	}
	for _, path := range sealed {
		arguments = append(arguments, "--remount-ro", path)
	}
	return arguments
}

// enclosing returns the mount of the nearest folder above path that has one.
func (m mounts) enclosing(path string) mount {
	for path != "/" {
		path = filepath.Dir(path)
		if entry, ok := m[path]; ok {
			return entry
		}
	}
	return mount{}
}

// show mounts each of the paths that exists, and recreates the symbolic links that lead to it.
func (m mounts) show(option string, paths ...string) {
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			m.addLinks(path)
			m[target] = mount{option, target}
		}
	}
}

func (m mounts) addLinks(path string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
		at := filepath.Join(folder, filepath.Base(path))
		if _, known := m[at]; !known {
			m[at] = mount{link, target}
			m.addLinks(from(folder, target))
		}
	}
}

func from(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// isolateFromTmp puts a tmpfs above each mount that lies below /tmp. Otherwise bubblewrap would create
// the mount's parent folders inside tmp, and follow any symbolic links that a program left there.
func (m mounts) isolateFromTmp(tmp string) {
	needed := map[string]bool{}
	for path, entry := range m {
		if rest, ok := strings.CutPrefix(path, "/tmp/"); ok && entry.option != empty {
			name, _, _ := strings.Cut(rest, "/")
			needed[name] = true
		}
	}
	maps.DeleteFunc(m, func(path string, _ mount) bool { return filepath.Dir(path) == "/tmp" && !needed[filepath.Base(path)] })
	for name := range needed {
		m["/tmp/"+name] = cmp.Or(m["/tmp/"+name], mount{option: empty})
		if info, err := os.Lstat(filepath.Join(tmp, name)); err == nil && info.Mode().Type() == os.ModeSymlink {
			_ = os.Remove(filepath.Join(tmp, name)) // It is in a folder of our own.
		}
	}
}

// interpreters returns the installations of the interpreters in PATH, which often lie in
// the home folder. Of a prefix such as ~/.local, it returns only the folders with code.
func interpreters() (paths []string) {
	for _, name := range []string{"python3", "python", "node", "ruby"} {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		paths = append(paths, program)
		prefix := filepath.Dir(filepath.Dir(program))
		if filepath.Base(filepath.Dir(program)) == "shims" {
			// A version manager such as pyenv keeps its own code and every version there.
			paths = append(paths, prefix)
			continue
		}
		target, _ := filepath.EvalSymlinks(program)
		prefixes := []string{filepath.Dir(filepath.Dir(target))}
		if settings, err := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg")); err == nil {
			prefixes = append(prefixes, prefix)
			for line := range strings.Lines(string(settings)) {
				if base, ok := strings.CutPrefix(line, "home = "); ok {
					prefixes = append(prefixes, filepath.Dir(strings.TrimSpace(base)))
				}
			}
		}
		for _, prefix := range prefixes {
			// A program that merely lies in some folder named bin has no library of its own beside it.
			if libraries, _ := filepath.Glob(filepath.Join(prefix, "lib", name+"*")); libraries != nil {
				for _, part := range []string{"bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"} {
					paths = append(paths, filepath.Join(prefix, part))
				}
			}
		}
	}
	return paths
}
