package workload

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A log has no limit on its size. These bound what is kept of it.
const (
	maxLogLine    = 1 << 20
	maxLogQueries = 10_000
	maxLogText    = 4 << 20
	// maxRuns is how many of a query's runs its interval is taken from.
	maxRuns = 256
	// maxBadLines is how many are named one by one.
	maxBadLines = 100
)

// A logLine is one run of a query.
type logLine struct {
	Params struct {
		Query      string
		Start, End time.Time
		// Step is in whole seconds, and 0 for an instant.
		Step float64
	}
	// Prometheus 3 renamed ts to time.
	TS, Time time.Time
}

// A logged query is the same text at the same step.
type logged struct {
	text string
	step time.Duration
}

type runs struct {
	logged
	line int
	span time.Duration
	// at has the times of the runs, in milliseconds, and lastEnd is what the last asked about.
	at      []int64
	lastEnd time.Time
}

type queryLog struct {
	byQuery map[logged]*runs
	order   []*runs
	bytes   int
	// bad counts the lines that cannot be read, and over those past the limits.
	bad, over int
}

// startsQueryLog reports whether one of the first lines of a file is that of a log.
func startsQueryLog(start []byte) bool {
	for text := range bytes.Lines(start) {
		if bytes.Contains(text, []byte(`"params"`)) {
			if _, err := parseLogLine(text); err == nil {
				return true
			}
		}
	}
	return false
}

func (d *draft) readQueryLog(stream io.Reader) error {
	log := &queryLog{byQuery: map[logged]*runs{}}
	lines := bufio.NewReaderSize(stream, maxLogLine)
	for number := 1; ; number++ {
		text, err := nextLine(lines)
		if errors.Is(err, io.EOF) {
			return d.addLog(log)
		} else if err != nil && !errors.Is(err, errLongLine) {
			return err
		}
		if err == nil {
			err = log.add(text, number)
		}
		if err != nil {
			if log.bad++; log.bad <= maxBadLines {
				d.queries = append(d.queries, entry{place: lineOf(number), problem: err})
			}
		}
	}
}

var errLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", maxLogLine>>20)

func nextLine(lines *bufio.Reader) ([]byte, error) {
	text, more, err := lines.ReadLine()
	if !more {
		return bytes.TrimSpace(text), err
	}
	for more {
		_, more, _ = lines.ReadLine() // the next call meets any error again
	}
	return nil, errLongLine
}

func parseLogLine(text []byte) (line logLine, err error) {
	err = jsonfile.Decode(text, &line)
	switch p := &line.Params; {
	case err != nil:
	case strings.TrimSpace(p.Query) == "":
		err = errors.New("the line has no params.query")
	case p.Step < 0 || p.Step > 1e9 || p.End.Before(p.Start):
		err = errors.New("the line's step or range is out of bounds")
	}
	return line, err
}

func (l *queryLog) add(text []byte, number int) error {
	if len(text) == 0 || text[0] == '#' || bytes.HasPrefix(text, []byte("//")) {
		return nil
	}
	line, err := parseLogLine(text)
	if err != nil {
		return err
	}
	p := line.Params
	key, span := logged{strings.TrimSpace(p.Query), 0}, time.Duration(0)
	if p.End.After(p.Start) && !p.Start.IsZero() {
		span, key.step = p.End.Sub(p.Start), cmp.Or(time.Duration(p.Step*float64(time.Second)), time.Second) // a shorter step is logged as 0
	}
	r := l.byQuery[key]
	if r == nil && (len(l.order) == maxLogQueries || l.bytes > maxLogText) {
		l.over++
		return nil
	} else if r == nil {
		r = &runs{logged: key, line: number, span: span}
		l.byQuery[key], l.order, l.bytes = r, append(l.order, r), l.bytes+len(key.text)
	}
	r.add(cmp.Or(line.TS, line.Time, p.End).UnixMilli(), p.End)
	return nil
}

// add counts as one run those that ask about the same time within a second, as two
// panels of a dashboard do.
func (r *runs) add(at int64, end time.Time) {
	if n := len(r.at); n == 0 || n < maxRuns && (!end.Equal(r.lastEnd) || max(at-r.at[n-1], r.at[n-1]-at) >= 1000) {
		r.at, r.lastEnd = append(r.at, at), end
	}
}

// interval is the median gap, which a night's pause or a manual refresh does not
// move. It is 0 if there was one run.
func (r *runs) interval() time.Duration {
	at := slices.Compact(slices.Sorted(slices.Values(r.at)))
	gaps := make([]time.Duration, len(at)-1)
	for i := range gaps {
		gaps[i] = time.Duration(min(at[i+1]-at[i], 1<<40)) * time.Millisecond
	}
	if slices.Sort(gaps); len(gaps) == 0 {
		return 0
	}
	median := gaps[(len(gaps)-1)/2]
	if whole := median.Round(time.Second); (whole - median).Abs() <= median/10 { // a line is written when its run ends
		return whole
	}
	return median
}

func (d *draft) addLog(log *queryLog) error {
	if len(log.order) == 0 && log.bad > 0 {
		return fmt.Errorf("not a query log: %s: %w", d.queries[0].place, d.queries[0].problem)
	}
	for _, r := range log.order {
		interval := d.intervalOr(r.interval(), "a query that is logged once")
		d.addQuery(pb.Language_LANGUAGE_PROMQL, r.text, lineOf(r.line), interval, nil).Range = rangeOf(r.step, r.span)
	}
	d.notes.addIf(log.bad > maxBadLines, fmt.Sprintf("%s: %d more lines cannot be read", d.path, log.bad-maxBadLines), "")
	d.notes.addIf(log.over > 0, fmt.Sprintf("%s: %d lines are left out: they are past the limit of %d distinct queries, or %d MiB of them",
		d.path, log.over, maxLogQueries, maxLogText>>20), "")
	return nil
}
