package grafana

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// spell writes the values of a settled variable as one use asks for them.
func (v *variable) spell(u use) string {
	format, argument, _ := strings.Cut(u.format, ":")
	switch {
	case format == "text":
		return escape(cmp.Or(v.label, strings.Join(v.chosen, " + ")), u.quote)
	case v.all:
		return v.chosen[0] // the author's own pattern, which is never escaped
	case format == "regex" && u.quote != 0, format == "" && v.multi && u.role == pattern:
		return escape(enclose("(", join(v.chosen, "|", regexp.QuoteMeta), ")", len(v.chosen) > 1), u.quote)
	case format == "" || format == "regex":
		return escape(strings.Join(v.chosen, ", "), u.quote)
	default:
		return v.formatted(format, argument)
	}
}

func (v *variable) formatted(format, argument string) string {
	several := len(v.chosen) > 1
	glob := enclose("{", strings.Join(v.chosen, ","), "}", several)
	switch format {
	case "raw", "csv":
		return strings.Join(v.chosen, ",")
	case "pipe":
		return strings.Join(v.chosen, "|")
	case "join":
		return strings.Join(v.chosen, cmp.Or(argument, ","))
	case "distributed":
		return strings.Join(v.chosen, ","+v.name+"=")
	case "doublequote":
		return join(v.chosen, ",", quoter(`"`, `\"`))
	case "singlequote":
		return join(v.chosen, ",", quoter(`'`, `\'`))
	case "sqlstring":
		return join(v.chosen, ",", quoter(`'`, `''`))
	case "json":
		if list, err := json.Marshal(v.chosen); several && err == nil {
			return string(list)
		}
	case "lucene":
		if several {
			return "(" + join(v.chosen, " OR ", quoter(`"`, `\"`)) + ")"
		}
	case "percentencode", "uriencode":
		return url.PathEscape(glob)
	case "queryparam":
		return join(v.chosen, "&", func(value string) string { return "var-" + v.name + "=" + url.PathEscape(value) })
	case "date":
		return date(v.chosen[0], argument)
	}
	return glob // as Grafana does for a format that it does not know
}

func date(millis, layout string) string {
	n, _ := strconv.ParseInt(millis, 10, 64)
	switch at := time.UnixMilli(n).UTC(); layout {
	case "ms":
		return millis
	case "seconds", "X":
		return strconv.FormatInt(at.Unix(), 10)
	case "", "iso":
		return at.Format("2006-01-02T15:04:05.000Z")
	default:
		return at.Format(strings.NewReplacer("YYYY", "2006", "YY", "06", "MM", "01", "DD", "02", "HH", "15", "mm", "04", "ss", "05", "M", "1", "D", "2").Replace(layout))
	}
}

func join(values []string, separator string, each func(string) string) string {
	spelled := make([]string, len(values))
	for i, value := range values {
		spelled[i] = each(value)
	}
	return strings.Join(spelled, separator)
}

func enclose(open, text, shut string, wanted bool) string {
	if wanted {
		return open + text + shut
	}
	return text
}

func quoter(quote, escaped string) func(string) string {
	return func(value string) string { return quote + strings.ReplaceAll(value, quote, escaped) + quote }
}

// escape makes text fit to stand in a PromQL string, if quote opens one that has escapes.
func escape(text string, quote byte) string {
	if quote == 0 || quote == '`' || !strings.ContainsAny(text, "\\\"'\n") {
		return text
	}
	return strings.NewReplacer(`\`, `\\`, string(quote), `\`+string(quote), "\n", `\n`).Replace(text)
}
