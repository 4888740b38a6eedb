package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/testenv"
)

// A call is the words of a command, for a size and a new folder that it may write to.
type call func(b *testing.B, size int, out string) []string

// BenchmarkCommands times everything that users call, from start to exit, at a usual
// size and at ten times that. Campaigns include shrinking and reports.
func BenchmarkCommands(b *testing.B) {
	const cases = 500
	oracle := filepath.Join(bin, "planner-oracle")
	for _, bench := range []struct {
		name string
		size int
		call call
	}{
		{"start-up", 5, running("run")},
		{"default", 1000, running("run")},
		{"promql", cases, running("run", "--language", "promql")},
		{"sql", cases, running("run", "--language", "sql")},
		{"memo-brute-force", cases, running("run", "--search", "memo-brute-force")},
		{"exhaustive", cases / 50, running("run", "--search", "exhaustive")},
		{"milp", cases / 10, running("run", "--search", "milp")},
		{"one-rule-off", cases, running("run", "--disable-rule", "roll-up")},
		{"many-violations", cases / 2, running("run", "--disable-rule", "share-equal")},
		{"corpus", cases, func(b *testing.B, size int, out string) []string {
			return running("run", "--seed-workload", testenv.Corpus(b))(b, size, out)
		}},
		{"postgres", 1000, onPostgres()},
		{"postgres-confirm", 100, onPostgres("--confirm")},
		{"compare", cases / 2, running("compare", "--a", oracle, "--b", oracle+" --disable-rule roll-up")},
		{"replay", 10, replaying},
		{"merge", 4, merging},
		{"convert", 1000, func(b *testing.B, size int, _ string) []string {
			return []string{"fuzzer", "convert", queryFile(b, size)}
		}},
		{"plan", 1000, func(b *testing.B, size int, _ string) []string {
			return []string{"planner-oracle", "plan", "--workload", queryFile(b, size)}
		}},
	} {
		for _, size := range []int{bench.size, 10 * bench.size} {
			b.Run(fmt.Sprint(bench.name, "/", size), func(b *testing.B) { timeCall(b, bench.call, size) })
		}
	}
}

func timeCall(b *testing.B, c call, size int) {
	out := filepath.Join(b.TempDir(), "out")
	words, checks, peak := c(b, size, out), 0, 0
	for b.Loop() {
		peak = max(peak, peakKilobytes(b, exec.Command(filepath.Join(bin, words[0]), words[1:]...)))
		b.StopTimer()
		if slices.Contains(words, "--cases") {
			checks += readRun(b, out, "").Checks
		}
		if err := os.RemoveAll(out); err != nil {
			b.Fatal(err)
		}
		b.StartTimer()
	}
	if b.ReportMetric(float64(peak)/1024, "peak-MB"); checks > 0 {
		b.ReportMetric(float64(checks)/b.Elapsed().Seconds(), "checks/s")
	}
}

func running(flags ...string) call {
	return func(_ *testing.B, size int, out string) []string {
		return slices.Concat([]string{"fuzzer"}, flags, []string{"--cases", strconv.Itoa(size), "--seed", strconv.Itoa(size), "--out", out})
	}
}

func onPostgres(flags ...string) call {
	return func(b *testing.B, size int, out string) []string {
		return append(running("run", "--planner", postgresOracle("--bin-dir", testenv.PostgresBin(b)))(b, size, out), flags...)
	}
}

// replaying replays a campaign's findings, size times over.
func replaying(b *testing.B, size int, _ string) []string {
	found := campaign(b, "--disable-rule", "share-equal", "--cases", "20")
	return append([]string{"fuzzer", "replay"}, slices.Repeat([]string{found.dir}, size)...)
}

// merging joins size shards, and writes their reports.
func merging(b *testing.B, size int, out string) []string {
	words := []string{"fuzzer", "merge", "--out", out}
	for i := range size {
		words = append(words, campaign(b, "--disable-rule", "roll-up", "--cases", strconv.Itoa(5*size), "--shard", fmt.Sprint(i, "/", size)).dir)
	}
	return words
}

// queryFile has four overlapping queries for each metric.
func queryFile(b *testing.B, queries int) string {
	var text strings.Builder
	for i := range queries {
		fmt.Fprintf(&text, "sum by (%s) (rate(m%d_total{env=\"prod\"}[%dm]))\n", []string{"job", "job, pod"}[i%2], i/4, 5+i%4/2*5)
	}
	path := filepath.Join(b.TempDir(), "queries.promql")
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		b.Fatal(err)
	}
	return path
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakKilobytes runs a command, and returns the sum of each of its processes' peak
// resident memory. It is zero where there is no /proc.
func peakKilobytes(b *testing.B, cmd *exec.Cmd) (total int) {
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	peaks := map[string]int{}
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		select {
		case err := <-done:
			if err != nil && (exitCode(err) != 1 || cmd.Args[1] != "replay") {
				b.Fatal(err)
			}
			for _, peak := range peaks {
				total += peak
			}
			return total
		case <-time.After(wait):
			notePeaks(strconv.Itoa(cmd.Process.Pid), peaks)
		}
	}
}

func notePeaks(pid string, peaks map[string]int) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	if match := highWater.FindSubmatch(status); match != nil {
		peaks[pid], _ = strconv.Atoi(string(match[1]))
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			notePeaks(child, peaks)
		}
	}
}
