package testenv

import (
	"os/exec"
	"testing"
)

// Chromium returns the browser's executable.
func Chromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "Chromium or Chrome on the PATH")
	return ""
}
