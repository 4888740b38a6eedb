package workload

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/testenv"
)

func BenchmarkReadCorpus(b *testing.B) {
	corpus := testenv.Corpus(b)
	for b.Loop() {
		if _, err := Read([]string{corpus}, nil); err != nil {
			b.Fatal(err)
		}
	}
}

// A sample is a file of any length. Each item is a format with one number in it.
type sample struct{ name, head, item, tail string }

func (s sample) write(t testing.TB, items, distinct int) string {
	path := filepath.Join(t.TempDir(), s.name)
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	w := bufio.NewWriter(file)
	_, _ = w.WriteString(s.head)
	for i := range items {
		_, _ = fmt.Fprintf(w, s.item, i%distinct, time.Unix(1e9+int64(i/distinct*30), 0).UTC().Format(time.RFC3339))
	}
	if _, _ = w.WriteString(s.tail); w.Flush() != nil || file.Close() != nil {
		t.Fatal("cannot write ", path)
	}
	return path
}

var logSample = sample{name: "q.log", item: `{"params":{"end":%[2]q,"query":"sum by (pod) (rate(x%[1]d{job=\"api\"}[5m]))","start":%[2]q,"step":0},` +
	`"stats":{"timings":{"evalTotalTime":0.000447452,"execQueueTime":0.0000032,"execTotalTime":0.000461232}},"ts":%[2]q}` + "\n"}

// BenchmarkReadGrowth reports how much longer an item takes in a file ten times as long.
func BenchmarkReadGrowth(b *testing.B) {
	for _, s := range []sample{
		{"rules.yaml", "groups:\n- rules:\n", "  - expr: sum by (pod) (rate(x%d[5m])) # %s\n", ""},
		{"dashboard.json", `{"panels": [`, `{"targets": [{"expr": "rate(x%d{job=~\"$job\"}[$__interval])"}], "title": %q},`, "{}]}"},
		{"native.json", `{"queries": [`, `{"text": "x%d{at='%s'}", "language": "promql", "interval_ms": 1},`, "]}"},
		{"q.promql", "", "sum by (pod) (rate(x%d[5m])) # %s\n", ""},
		{"q.sql", "", "CREATE TABLE t%d (a int PRIMARY KEY); SELECT count(*) FROM t%[1]d; -- %s\n", ""},
		logSample,
	} {
		b.Run(s.name, func(b *testing.B) {
			const small = 1000
			paths, took := []string{s.write(b, small, small), s.write(b, 10*small, 10*small)}, [2]time.Duration{}
			for b.Loop() {
				for i, path := range paths {
					start := time.Now()
					if input, err := Read([]string{path}, nil); err != nil || len(input.Skipped) > 0 {
						b.Fatal(err, input)
					}
					took[i] += time.Since(start)
				}
			}
			b.ReportMetric(took[1].Seconds()/took[0].Seconds()/10, "growth")
			b.ReportMetric(float64(took[1].Microseconds())/float64(b.N*10*small), "µs/item")
		})
	}
}

// BenchmarkReadMillionLines reports the most memory that the process has had from the
// system, so run it by itself. It collects garbage as seldom as the programs do.
func BenchmarkReadMillionLines(b *testing.B) {
	defer runtime.KeepAlive(cli.HeapFloor()) // as the programs run
	for _, distinct := range []int{100, 1_000_000} {
		b.Run(fmt.Sprint(distinct, "-distinct"), func(b *testing.B) {
			path := logSample.write(b, 1_000_000, distinct)
			for b.Loop() {
				if input, err := Read([]string{path}, nil); err != nil || input.Usable != min(distinct, maxLogQueries) {
					b.Fatal(err)
				}
			}
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			if b.ReportMetric(float64(stats.Sys)/1e6, "peak-MB"); stats.Sys > 200e6 {
				b.Error("want under 200 MB")
			}
		})
	}
}
