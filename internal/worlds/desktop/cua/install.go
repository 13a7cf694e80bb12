package cua

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/proctor/proctor/internal/worlds/desktop/host"
)

// Only this release is supported, because the tools change from one release to the next.
const (
	program = "cua-driver"
	version = "0.37.0"
)

// checksums are the SHA-256 of the executable in each of the release's wheels.
var checksums = map[string]string{
	"linux/amd64":  "bbc8ef6a338d3e4206195afb40984bd58a9a7f333a7e35543443add0c4137a11",
	"linux/arm64":  "6b4b748457099599e230e670f65c4832dad563723706fff5d8c056fc1918c439",
	"darwin/amd64": "bf3d7e400bd8d46186e624e74413715b02924c74512ce9001f549b0e7af506cf",
	"darwin/arm64": "bf3d7e400bd8d46186e624e74413715b02924c74512ce9001f549b0e7af506cf",
}

const pathVariable = "PROCTOR_CUA_DRIVER"

// locate returns where scripts/cua-driver puts the executable, unless the user
// names another place.
func locate(getenv func(string) string) string {
	cache := cmp.Or(getenv("XDG_CACHE_HOME"), filepath.Join(getenv("HOME"), ".cache"))
	if runtime.GOOS == "darwin" {
		cache = filepath.Join(getenv("HOME"), "Library", "Caches")
	}
	// Make the path absolute. A bare name would be looked up in PATH, which might run a different
	// file from the one that was checked.
	path, _ := filepath.Abs(cmp.Or(getenv(pathVariable), filepath.Join(cache, "proctor", program+"-"+version, program)))
	return path
}

func needs(getenv func(string) string) []host.Need {
	need := host.Need{Name: program + " " + version, Advice: "run scripts/cua-driver in Proctor's source folder"}
	if getenv(pathVariable) != "" {
		need.Advice = "unset " + pathVariable + " and " + need.Advice
	}
	path := locate(getenv)
	switch sum, err := checksum(path); {
	case os.IsNotExist(err):
		need.Advice += " (there is no " + path + ")"
	case err != nil:
		need.Advice += fmt.Sprintf(" (%v)", err)
	case sum != checksums[runtime.GOOS+"/"+runtime.GOARCH]:
		need.Advice += fmt.Sprintf(" (%s has the SHA-256 %s, which is not that release's)", path, sum)
	default:
		need.Found = path
	}
	return []host.Need{need}
}

// lastHashed caches the checksum, so that each trial need not read 60 MB again.
var lastHashed struct {
	sync.Mutex
	file os.FileInfo
	sum  string
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	now, err := file.Stat()
	if err != nil {
		return "", err
	}
	lastHashed.Lock()
	defer lastHashed.Unlock()
	if was := lastHashed.file; was != nil && os.SameFile(was, now) && was.Size() == now.Size() && was.ModTime().Equal(now.ModTime()) {
		return lastHashed.sum, nil
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	lastHashed.file, lastHashed.sum = now, hex.EncodeToString(hash.Sum(nil))
	return lastHashed.sum, nil
}
