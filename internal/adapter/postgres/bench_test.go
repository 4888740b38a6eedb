package postgres

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"golang.org/x/sync/errgroup"

	"github.com/planfuzz/planfuzz/internal/testenv"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

var cases = flag.Int("cases", 10_000, "the size of BenchmarkAgainstPgbench's campaign")

// BenchmarkAgainstPgbench times a campaign without shrinking, from start to exit. Then
// pgbench, with a client for each job, sends the very same statements, and then EXPLAINs
// of a one-table aggregate. Statements that fail are counted for neither.
func BenchmarkAgainstPgbench(b *testing.B) {
	bin, dir := testenv.PostgresBin(b), b.TempDir()
	output(b, exec.Command("go", "build", "-o", dir, "../../../cmd/fuzzer"))
	fuzzer, recording := filepath.Join(dir, "fuzzer"), filepath.Join(dir, "recording")

	// A campaign depends only on its seed, so one that is not timed tells what it sends.
	campaign(b, fuzzer, must(os.Executable())(b), bin, recording)
	requests := strings.Split(strings.TrimSuffix(string(must(os.ReadFile(recording))(b)), "\x00"), "\x00")

	var ours, theirs, aggregate, checks float64
	for b.Loop() {
		began := time.Now()
		conclusive := campaign(b, fuzzer, fuzzer, "planner-oracle", "postgres", "--bin-dir", bin)
		seconds := time.Since(began).Seconds()
		ours, checks = ours+float64(len(requests))/seconds, checks+float64(conclusive)/seconds
		theirs += pgbench(b, requests, "--transactions=1")
		aggregate += pgbench(b, slices.Repeat([]string{"EXPLAIN SELECT status, sum(total) FROM orders WHERE priority = 2 GROUP BY status;\n"}, runtime.GOMAXPROCS(0)), "--time=5")
	}
	for unit, value := range map[string]float64{
		"plans/s": ours / float64(b.N), "pgbench-plans/s": theirs / float64(b.N), "of-pgbench": ours / theirs,
		"checks/s": checks / float64(b.N), "pgbench-aggregates/s": aggregate / float64(b.N), "checks/aggregate": checks / aggregate,
	} {
		b.ReportMetric(value, unit)
	}
}

func output(b *testing.B, cmd *exec.Cmd) {
	if text, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, text)
	}
}

// campaign returns how many checks were conclusive.
func campaign(b *testing.B, fuzzer string, planner ...string) (conclusive int) {
	out := filepath.Join(b.TempDir(), "out")
	output(b, exec.Command(fuzzer, "--planner", shellquote.Join(planner...), "--cases", fmt.Sprint(*cases), "--max-shrink-attempts", "0", "--out", out))
	var summary struct {
		Relations []struct{ Holds, Violated int }
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(out, "summary.json")))(b), &summary); err != nil {
		b.Fatal(err)
	}
	for _, r := range summary.Relations {
		conclusive += r.Holds + r.Violated
	}
	return conclusive
}

var transactionRate = regexp.MustCompile(`tps = ([\d.]+)`)

// pgbench deals the requests out to its clients, and returns how many they do in a
// second by its own clock. Each client is a process, since one process would give them
// all the same script.
func pgbench(b *testing.B, requests []string, limit string) (rate float64) {
	p, clients := shop(b), runtime.GOMAXPROCS(0)
	var options []string
	for name, value := range p.session.settings {
		options = append(options, "-c", name+"="+strings.ReplaceAll(value, " ", ""))
	}
	scripts := make([][]byte, clients)
	for i, request := range requests {
		scripts[i%clients] = append(scripts[i%clients], request...)
	}
	var group errgroup.Group
	reports := make([][]byte, clients)
	for i, script := range scripts {
		cmd := exec.Command(filepath.Join(testenv.PostgresBin(b), "pgbench"), "--no-vacuum", "--file=-", limit, p.private.DSN(shopReader)+" options='"+strings.Join(options, " ")+"'")
		cmd.Stdin = bytes.NewReader(script)
		group.Go(func() (err error) {
			reports[i], err = cmd.CombinedOutput()
			return err
		})
	}
	if err := group.Wait(); err != nil {
		b.Fatalf("pgbench: %v\n%s", err, reports)
	}
	for _, report := range reports {
		rate += must(strconv.ParseFloat(string(transactionRate.FindSubmatch(report)[1]), 64))(b) * float64(len(requests)) / float64(clients)
	}
	return rate
}

// A recorder is the adapter, and also writes what it sends for each task as part of a
// script for pgbench, with a NUL after it.
type recorder struct {
	*Planner
	file *os.File
}

func serveRecorder(bin, file string) {
	p, openErr := Open(context.Background(), Config{BinDir: bin, Log: os.Stderr})
	recording, err := os.Create(file)
	if err := errors.Join(openErr, err); err != nil {
		panic(err)
	}
	sdk.Serve(recorder{p, recording})
}

func (r recorder) PlanBatch(ctx context.Context, tasks []*pb.PlanTask) iter.Seq2[*pb.Reply, error] {
	return func(yield func(*pb.Reply, error) bool) {
		next := 0
		for reply, err := range r.Planner.PlanBatch(ctx, tasks) {
			if request := r.requestFor(tasks[next]); reply.GetStatus() != pb.Status_STATUS_UNSUPPORTED && request.reply == nil {
				_, _ = r.file.WriteString(forPgbench(request) + "\x00") // what is not recorded is not counted
			}
			if next++; !yield(reply, err) {
				return
			}
		}
	}
}

// forPgbench is one message, with no statement that the request could do without.
func forPgbench(r *request) string {
	text := strings.TrimSuffix(r.statements(), "\n;")
	if len(r.spares) > 0 {
		text = transaction([]*request{r})
	}
	return strings.ReplaceAll(text, ";", `\;`) + ";\n"
}
