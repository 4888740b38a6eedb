package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/testenv"
)

// BenchmarkCampaign times whole campaigns through the real plugin, from start to
// exit, with shrinking and reports. Each iteration has a seed of its own.
func BenchmarkCampaign(b *testing.B) {
	for _, bench := range []struct{ name, flags string }{
		{"default", ""},
		{"five-cases", "--cases 5"},
		{"long", "--cases 10000"},
		{"promql", "--language promql"},
		{"sql", "--language sql"},
		{"exact-search", "--search memo-brute-force"},
		{"one-rule-off", "--disable-rule roll-up"},
		{"rule-files", "--cases 2000 --seed-workload"},
	} {
		b.Run(bench.name, func(b *testing.B) {
			flags := strings.Fields(bench.flags)
			if bench.name == "rule-files" {
				flags = append(flags, testenv.RuleCorpus(b))
			}
			checks, peak := 0, 0
			for seed := 1; b.Loop(); seed++ {
				dir := filepath.Join(b.TempDir(), "out")
				peak = max(peak, peakKilobytes(b, dir, append(flags, "--seed", strconv.Itoa(seed))))
				checks += readRun(b, dir, "").Checks
			}
			b.ReportMetric(float64(checks)/b.Elapsed().Seconds(), "checks/s")
			b.ReportMetric(float64(peak)/1024, "peak-MB")
		})
	}
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakKilobytes runs a campaign, and returns the sum of each of its processes' peak
// resident memory. It is zero where there is no /proc.
func peakKilobytes(b *testing.B, dir string, flags []string) (total int) {
	cmd := fuzzer(dir, flags...)
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	peaks := map[string]int{}
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		select {
		case err := <-done:
			if err != nil {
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
