package cluster

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// BinVariable is the environment variable that names the folder of the server's programs.
const BinVariable = "PLANFUZZ_POSTGRES_BIN"

// packaged is where Debian, Red Hat, Homebrew, Postgres.app and `make install` put
// programs that they keep off the PATH.
var packaged = []string{
	"/usr/lib/postgresql/*/bin/initdb",
	"/usr/pgsql-*/bin/initdb",
	"/opt/homebrew/opt/postgresql@*/bin/initdb",
	"/usr/local/opt/postgresql@*/bin/initdb",
	"/Applications/Postgres.app/Contents/Versions/*/bin/initdb",
	"/usr/local/pgsql/bin/initdb",
}

var firstNumber = regexp.MustCompile(`\d+`)

// Find returns the folder of initdb and postgres: that in [BinVariable], else that
// on the PATH, else the newest in a usual place.
func Find() (string, error) {
	if bin := os.Getenv(BinVariable); bin != "" {
		return bin, nil
	}
	if initdb, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(initdb), nil
	}
	var found []string
	for _, pattern := range packaged {
		matches, _ := filepath.Glob(pattern) // fails only for a bad pattern
		found = append(found, matches...)
	}
	if len(found) == 0 {
		return "", errors.New("no PostgreSQL server is installed in a usual place")
	}
	version := func(path string) int {
		major, _ := strconv.Atoi(firstNumber.FindString(path))
		return major
	}
	return filepath.Dir(slices.MaxFunc(found, func(a, b string) int { return version(a) - version(b) })), nil
}
