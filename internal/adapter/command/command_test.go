package command

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func open(t testing.TB, config string) (*Planner, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.json")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := ReadConfig(path)
	if err != nil {
		return nil, err
	}
	p, err := New(c, io.Discard)
	if err == nil {
		t.Cleanup(func() { _ = p.Close() })
	}
	return p, err
}

func mustOpen(t testing.TB, config string) *Planner {
	t.Helper()
	p, err := open(t, config)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func table(name string, rate float64) *pb.Source {
	return &pb.Source{Name: name, RowsPerSecond: rate, Columns: []*pb.Column{{Name: "v", Type: pb.ColumnType_COLUMN_TYPE_FLOAT}}}
}

func sqlTask(sources ...*pb.Source) *pb.PlanTask {
	query := &pb.Query{Text: "SELECT 1", Language: pb.Language_LANGUAGE_SQL, IntervalMs: 1000}
	return &pb.PlanTask{Workload: &pb.Workload{Queries: []*pb.Query{query}, Sources: sources}, Options: &pb.Options{}}
}

const plain = `"command": ["true", "{workload}"], "cost": "1"`

func TestBadConfigs(t *testing.T) {
	for config, want := range map[string]string{
		`"cost": "1"`:                                                                      "there is no command",
		`"command": ["true", "{workload}"]`:                                                "there is no cost expression",
		`"command": "true {workload}"`:                                                     "command: did not expect a string",
		`"command": ["true", "{workload}", "-t={tables}"]`:                                 "words of their own",
		plain + `, "format_version": 2`:                                                    "this build reads 1",
		plain + `, "workload_format": "xml"`:                                               "neither json nor asap",
		plain + `, "plan": "nonesuch"`:                                                     "the plan expression `nonesuch` is not valid jq",
		plain + `, "describe": {"title": "x"}`:                                             `unknown field "title"`,
		plain + `, "describe": {"searches": ["a"]}`:                                        "arguments.search go together",
		plain + `, "describe": {"rules": [{"name": "a"}]}`:                                 "arguments.disable_rule go together",
		plain + `, "describe": {"measures": true}`:                                         "need a plugin",
		plain + `, "arguments": {"search": ["--search"]}`:                                  "must hold {search}",
		plain + `, "exit_statuses": {"no_plan": [1], "gave_up": [1]}`:                      "have one meaning",
		plain + `, "workload_format": "asap", "describe": {"models": ["FACT_INDEXES"]}`:    "neither the format asap nor",
		plain + `, "workload_format": "asap", "describe": {"languages": ["LANGUAGE_SQL"]}`: "needs {tables}",
	} {
		if _, err := open(t, "{"+config+"}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", config, err, want)
		}
	}
}

func TestClaimsFollowTheFormatAndTheArguments(t *testing.T) {
	for config, want := range map[string][3]bool{
		``:                                     {true, true, true},
		`, "describe": {"name": "x"}`:          {true, true, true},
		`, "describe": {"shares_work": false}`: {true, true, false},
		`, "workload_format": "ASAP"`:          {false, false, true},
		`, "workload_format": "asap", "arguments": {"retain_results": ["-r"]}`: {false, true, true},
	} {
		d := mustOpen(t, "{"+plain+config+"}").description
		got := [3]bool{slices.Contains(d.GetModels(), pb.Fact_FACT_RAW_RETENTION), slices.Contains(d.GetModels(), pb.Fact_FACT_RESULT_RETENTION), d.GetSharesWork()}
		if got != want {
			t.Errorf("%s: %v", config, d)
		}
	}
}

func TestArguments(t *testing.T) {
	p := mustOpen(t, `{"command": ["false", "-w={workload}", "{options}", "{tables}", "{out}"], "cost": "1", "workload_format": "asap",
		"describe": {"searches": ["s"], "rules": [{"name": "a"}, {"name": "b"}]},
		"arguments": {"table": ["-t={table}"], "search": ["-s", "{search}"], "disable_rule": ["--no-{rule}"],
			"enforce_accuracy": ["-e"], "discard_raw_data": ["-d"], "retain_results": ["-r"]}}`)
	task := sqlTask(table("x", 5), table("y", 5))
	task.Workload.DiscardsRawData = true
	task.Options = &pb.Options{Search: "s", DisabledRules: []string{"a", "b"}, DryRun: true}
	reply, err := p.Plan(t.Context(), task)
	got := strings.Join(reply.GetCommand(), " ")
	if err != nil || !strings.Contains(got, `/false -w={workload} -s s --no-a --no-b -e -d -t={"name":"x"`) ||
		!strings.Contains(got, ` -t={"name":"y"`) || !strings.HasSuffix(got, " {workload}.out") {
		t.Errorf("%s: %v", got, err)
	}
}

func TestWhatCannotBeCarriedIsUnsupported(t *testing.T) {
	p := mustOpen(t, `{"command": ["true", "{workload}", "{tables}"], "cost": "1", "workload_format": "asap"}`)
	retaining := sqlTask(table("x", 5))
	retaining.Workload.RetainsResults = true
	odd := table("x", 5)
	odd.Columns = append(odd.Columns, &pb.Column{Name: "flag", Type: pb.ColumnType_COLUMN_TYPE_OTHER})
	for why, task := range map[string]*pb.PlanTask{"retained": retaining, "rate of rows": sqlTask(table("x", 5), table("y", 6)), "types": sqlTask(odd)} {
		if reply, err := p.Plan(t.Context(), task); err != nil || reply.GetStatus() != pb.Status_STATUS_UNSUPPORTED || !strings.Contains(reply.GetReason(), why) {
			t.Errorf("%s: %v, %v", why, reply, err)
		}
	}
}

func TestEndings(t *testing.T) {
	planned := &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: 2.5}
	for _, test := range []struct {
		script, cost string
		want         *pb.Reply
	}{
		{`echo 2.5`, `.`, planned},
		{`printf '\\357\\273\\277[2.5]\\r\\n'`, `.[0]`, planned},
		{`echo '[1] [2.5] [3]'`, `.[0] | select(. == 2.5)`, planned},
		{`sleep 600 & echo 2.5`, `.`, planned},
		{`echo null`, `.`, &pb.Reply{Status: pb.Status_STATUS_INFEASIBLE, Reason: "the cost expression `.` gives null for an output that is a JSON null"}},
		{`echo true`, `.`, &pb.Reply{Reason: "the cost expression `.` gives no number"}},
		{`head -c 70000000 /dev/zero`, `1`, &pb.Reply{Reason: "no output: it printed more than the limit of 64 MiB"}},
		{`exit 1`, `.`, &pb.Reply{Status: pb.Status_STATUS_INFEASIBLE, Reason: "exit status 1"}},
		{`echo one >&2; echo cannot read $0 >&2; exit 2`, `.`, &pb.Reply{Status: pb.Status_STATUS_UNSUPPORTED, Reason: "cannot read the workload"}},
		{`exit 3`, `.`, nil},
		{`kill -s KILL $$`, `.`, nil},
	} {
		p := mustOpen(t, `{"command": ["sh", "-c", "`+test.script+`", "{workload}"], "cost": "`+test.cost+`", "exit_statuses": {"no_plan": [1], "unsupported": [2]}}`)
		if reply, err := p.Plan(t.Context(), sqlTask()); !proto.Equal(reply, test.want) || (err == nil) != (test.want != nil) {
			t.Errorf("%s: %v, %v", test.script, reply, err)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("{" + plain + `, "describe": {"searches": ["a"]}, "arguments": {"search": ["{search}"]}}`)
	f.Fuzz(func(t *testing.T, config string) {
		if p, err := open(t, config); err == nil {
			task := sqlTask(table("x", 5))
			task.Options.DryRun = true // the command is anything at all, and must not run
			if _, err := p.Plan(t.Context(), task); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestPathsAreRelativeToTheConfig(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(dir+"/data", 0o777), os.WriteFile(dir+"/plan.py", nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	got := anchored([]string{"plan.py", "plan.py", "./data", "data", ".", "no/such"}, dir)
	if want := []string{"plan.py", dir + "/plan.py", dir + "/data", "data", ".", "no/such"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
