// Package redact removes database passwords from commands that are to be shown or
// stored. What is left still runs, with the password in PGPASSWORD or ~/.pgpass.
package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Command returns words without the passwords of the connection strings in them. A
// word may be a connection string, a flag with one as its value, or a whole command
// line that has a --dsn.
func Command(words []string) []string {
	clean := make([]string, len(words))
	for i, word := range words {
		flag := flagName.FindString(word)
		value := word[len(flag):]
		isDSN := flag == dsnFlag+"=" || i > 0 && words[i-1] == dsnFlag
		if isDSN || urlScheme.MatchString(value) {
			value = dsn(value)
		} else if inner, err := shellquote.Split(value); err == nil && len(inner) > 1 {
			if cleaned := Command(inner); !slices.Equal(cleaned, inner) {
				value = shellquote.Join(cleaned...)
			}
		}
		clean[i] = flag + value
	}
	return clean
}

const dsnFlag = "--dsn"

var (
	flagName  = regexp.MustCompile(`^--[\w-]+=`)
	urlScheme = regexp.MustCompile(`^postgres(ql)?://`)
	// userInfo runs to the last @, since people leave @, / and ? in a password
	// unescaped. It stops short of a parameter, whose value may hold an @ too.
	userInfo  = regexp.MustCompile(`(?s)^(\w+://[^:/?]*):.*@`)
	parameter = regexp.MustCompile(`\?[\w%]+=`)
	// setting is one keyword=value, with libpq's quotes and escapes.
	setting = regexp.MustCompile(`(?s)([^\s=]+)\s*=\s*(?:'(?:\\.|[^'\\])*'?|(?:\\.|\S)*)\s*`)
)

func isSecret(keyword string) bool {
	return slices.Contains([]string{"password", "sslpassword", "oauth_client_secret"}, strings.ToLower(keyword))
}

func dsn(text string) string {
	if !strings.Contains(strings.SplitN(text, "=", 2)[0], "://") {
		return strings.TrimSpace(setting.ReplaceAllStringFunc(text, func(pair string) string {
			if isSecret(setting.FindStringSubmatch(pair)[1]) {
				return ""
			}
			return pair
		}))
	}
	var kept []string
	if at := parameter.FindStringIndex(text); at != nil {
		kept = slices.DeleteFunc(strings.Split(text[at[0]+1:], "&"), func(pair string) bool {
			keyword, _, _ := strings.Cut(pair, "=")
			keyword, _ = url.QueryUnescape(keyword) // one that is not valid names no secret
			return isSecret(keyword)
		})
		text = text[:at[0]]
	}
	if text = userInfo.ReplaceAllString(text, "$1@"); len(kept) > 0 {
		text += "?" + strings.Join(kept, "&")
	}
	return text
}
