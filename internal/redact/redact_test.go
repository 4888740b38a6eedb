package redact

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

func TestCommand(t *testing.T) {
	for given, want := range map[string]string{
		"postgres://ann:secret@db:5433/shop":                      "postgres://ann@db:5433/shop",
		"postgresql://ann:s@e/c?r:et@db/shop?sslmode=require":     "postgresql://ann@db/shop?sslmode=require",
		"postgres://ann@corp:secret@db/shop":                      "postgres://ann@corp@db/shop",
		"postgres://db:5433/shop?user=ann@corp&password=secret":   "postgres://db:5433/shop?user=ann@corp",
		"postgres:///shop?pass%77ord=secret&sslpassword=secret":   "postgres:///shop",
		"postgress://ann:secret@db":                               "postgress://ann@db",
		"postgres://ann@[::1]:5433/shop":                          "postgres://ann@[::1]:5433/shop",
		"host=db password=secret user=ann":                        "host=db user=ann",
		`password = 'se \' cret' host=db`:                         "host=db",
		`host=db password=se\ cret`:                               "host=db",
		"host=db PASSWORD='secret and no end":                     "host=db",
		"host=db password=http://secret":                          "host=db",
		"application_name='a password=b' passfile=/etc/passwords": "application_name='a password=b' passfile=/etc/passwords",
	} {
		for _, spell := range []func(string) []string{
			func(dsn string) []string { return []string{"oracle", "--dsn", dsn, "--set", "password=kept"} },
			func(dsn string) []string { return []string{"oracle", "--dsn=" + dsn} },
			func(dsn string) []string { return []string{"--planner", shellquote.Join("oracle", "--dsn", dsn)} },
			func(dsn string) []string { return []string{"--a=" + shellquote.Join("oracle", "--dsn="+dsn)} },
		} {
			if got := Command(spell(given)); !slices.Equal(got, spell(want)) {
				t.Errorf("%q\n got %q\nwant %q", spell(given), got, spell(want))
			}
		}
	}
}

func FuzzPasswordLeavesNoTrace(f *testing.F) {
	f.Add(`a b'\@:/?x=&#`)
	f.Fuzz(func(t *testing.T, password string) {
		for given, want := range map[string]string{
			"postgres://" + url.UserPassword("ann", password).String() + "@db":                       "postgres://ann@db",
			"postgres://db?password=" + url.QueryEscape(password):                                    "postgres://db",
			"password='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(password) + "' host=db": "host=db",
		} {
			if got := Command([]string{"--dsn", given})[1]; got != want {
				t.Errorf("%q became %q", given, got)
			}
		}
	})
}
