package grafana

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
	// defaultSpan is Grafana's own.
	defaultSpan = 6 * time.Hour
	// defaultPoints stands for a panel's width in pixels.
	defaultPoints = 1000
	// maxPoints is the most that Prometheus returns for a series.
	maxPoints = 11_000
)

// now is fixed, so that a dashboard always reads the same.
var now = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// A clock is a time range, seen through a data source.
type clock struct{ span, scrape time.Duration }

// step divides the span into about as many points as given. Zeros are the defaults.
func (c clock) step(points int, least time.Duration, factor int) time.Duration {
	step := max(rounded(c.span/time.Duration(cmp.Or(points, defaultPoints))), cmp.Or(least, c.scrape))
	return max(min(step, year)*time.Duration(min(cmp.Or(factor, 1), 100)), rounded(c.span/maxPoints))
}

// builtIns are the variables that follow from the time range.
func (c clock) builtIns() map[string]string {
	interval := c.step(0, 0, 0)
	rate := max(interval+c.scrape, 4*c.scrape)
	millis := func(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
	seconds := strconv.FormatInt(int64(max(c.span.Round(time.Second)/time.Second, 1)), 10)
	return map[string]string{
		"__interval": spell(interval), "__interval_ms": millis(interval),
		"__rate_interval": spell(rate), "__rate_interval_ms": millis(rate),
		"__range": seconds + "s", "__range_s": seconds, "__range_ms": millis(c.span),
		"__from": strconv.FormatInt(now.Add(-c.span).UnixMilli(), 10), "__to": strconv.FormatInt(now.UnixMilli(), 10),
		"__timezone": "utc",
	}
}

var roundIntervals = []time.Duration{
	time.Second, 2 * time.Second, 5 * time.Second, 10 * time.Second, 15 * time.Second, 20 * time.Second, 30 * time.Second,
	time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 15 * time.Minute, 20 * time.Minute, 30 * time.Minute,
	time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 7 * day, 30 * day, year,
}

func rounded(d time.Duration) time.Duration {
	return slices.MinFunc(roundIntervals, func(a, b time.Duration) int { return cmp.Compare((a - d).Abs(), (b - d).Abs()) })
}

func spell(d time.Duration) string { return model.Duration(d).String() }

// count reads a positive whole number, or gives 0.
func count(text string) int {
	if n, _ := strconv.ParseFloat(text, 64); n >= 1 && n <= math.MaxInt32 {
		return int(n)
	}
	return 0
}

var (
	units = map[string]time.Duration{
		"ms": time.Millisecond, "": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour,
		"d": day, "w": 7 * day, "M": 30 * day, "Q": 91 * day, "y": year,
	}
	amount = regexp.MustCompile(`^(\d+(?:\.\d+)?)(ms|[smhdwMQy]?)$`)
	// A term moves a time, as in -6h, or rounds it, as in /d. An f means fiscal.
	term = regexp.MustCompile(`([-+/])(\d*)f?([smhdwMQy])`)
)

// duration reads an interval of up to a century, or gives 0. Old schemas put > before a least one.
func duration(text string) time.Duration {
	text = strings.TrimLeft(text, "<> ")
	parsed, _ := model.ParseDuration(text)
	nanos := float64(parsed)
	if part := amount.FindStringSubmatch(text); part != nil {
		n, _ := strconv.ParseFloat(part[1], 64)
		nanos = n * float64(units[part[2]])
	}
	if nanos > float64(100*year) {
		return 0
	}
	return time.Duration(nanos).Truncate(time.Millisecond)
}

// spanOf gives the length of a time range, or 0.
func spanOf(from, to string) time.Duration {
	start, knownStart := instant(from, -1)
	end, knownEnd := instant(cmp.Or(to, "now"), +1)
	if span := end.Sub(start); knownStart && knownEnd && span > 0 && span <= 100*year {
		return span.Truncate(time.Millisecond)
	}
	return 0
}

// instant reads a date or a time relative to now. Rounding moves a time by half its
// unit in the given direction, which is what it does on average.
func instant(text string, direction time.Duration) (at time.Time, ok bool) {
	terms, relative := strings.CutPrefix(strings.ReplaceAll(text, " ", ""), "now")
	if !relative {
		for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
			if at, err := time.Parse(layout, text); err == nil {
				return at, true
			}
		}
		millis, err := strconv.ParseInt(text, 10, 64)
		return time.UnixMilli(millis), err == nil
	}
	at = now
	for _, part := range term.FindAllStringSubmatch(terms, -1) {
		switch length := duration(cmp.Or(part[2], "1") + part[3]); part[1] {
		case "-":
			at = at.Add(-length)
		case "+":
			at = at.Add(length)
		default:
			at = at.Add(direction * length / 2)
		}
	}
	return at, true
}
