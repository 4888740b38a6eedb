package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadKnown(t *testing.T) {
	const both = "0a1b2c3d 3f9a1c2e"
	for text, want := range map[string]string{
		"":                     "",
		"0a1b2c3d\n3f9a1c2e\n": both,
		"\ufeff# triaged\r\n\r\n  0A1B2C3D  # as deadbeef\r\n3f9a1c2e won't fix, like deadbeef": both,
		"0a1b2c3d, 3f9a1c2e":            both,
		"0a1b2c3d\r3f9a1c2e-renamed.md": both,
		"0a1b2c3d\n3f9a1c2\n":           "line 2: it does not start with an id",
		"0a1b2c3d4":                     "line 1: ",
		"// kept\n" + `{"findings": [{"id": "0a1b2c3d"}]}`:                                    "0a1b2c3d",
		`{"format_version": 2, "findings": 7}`:                                                "format version 2 is newer",
		`{"format_version": 1, "id": "a check"}`:                                              "not a campaign's summary",
		`{"format_version": 1, "findings": [{"id": "0a1b2c3d", "also_seen": ["3f9a1c2e"]},]}`: both,
	} {
		path := filepath.Join(t.TempDir(), "known")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		ids, err := ReadKnown(path)
		if err != nil && !strings.Contains(err.Error(), path+": "+want) || err == nil && strings.Join(ids, " ") != want {
			t.Errorf("%q: got %v, %v; want %s", text, ids, err, want)
		}
	}
}

func FuzzListedIDs(f *testing.F) {
	f.Add("0a1b2c3d, 3F9A1C2E why # deadbeef\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		ids, _ := listedIDs(text)
		if again, err := listedIDs(strings.Join(ids, "\n")); err != nil || strings.Join(again, "") != strings.Join(ids, "") {
			t.Errorf("%v became %v, %v", ids, again, err)
		}
	})
}
