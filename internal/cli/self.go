package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

// ProcessEnv returns the environment of the program in cmd/<name>.
func ProcessEnv(name string) Env { return Env{os.Args[1:], os.Stdout, os.Stderr, self(name)} }

// self cannot name the executable after `go run`, which builds it in a place that
// does not last. It then names the clone that this file was compiled from.
func self(name string) []string {
	executable, err := os.Executable()
	if err != nil {
		return []string{name}
	}
	if !builtByGoRun(executable) {
		return []string{executable}
	}
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		return []string{"go", "-C", filepath.Join(file, "../../.."), "run", "./cmd/" + name}
	}
	return []string{"go", "run", "./cmd/" + name} // built with -trimpath
}

// builtByGoRun knows the go command's two places: go-build*/b001/exe/NAME among
// the temporary files, and XX/HASH-d/NAME in the build cache.
func builtByGoRun(executable string) bool {
	const hashLength = 64
	dir := filepath.Base(filepath.Dir(executable))
	return dir == "exe" && strings.Contains(executable, "go-build") || len(dir) == hashLength+2 && strings.HasSuffix(dir, "-d")
}

// Version is the version that the go command stamped on this build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
