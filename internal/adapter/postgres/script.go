package postgres

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// script returns a psql script that shows the side's plans, or nil if psql might
// misread a query.
func (p *Planner) script(s side) *pb.Script {
	body := "BEGIN READ ONLY;\n"
	if len(s.spares) > 0 {
		body = "BEGIN READ WRITE;\n" + createSpares(s.spares) + "SET TRANSACTION READ ONLY;\n"
	}
	body += s.switchRules("off")
	executed := "" // last, since a timeout ends the transaction
	for _, query := range s.queries {
		statement, ok := forPsql(query)
		if !ok {
			return nil
		}
		body, executed = body+"EXPLAIN\n"+statement, executed+"EXPLAIN (ANALYZE, BUFFERS)\n"+statement
	}
	script := &pb.Script{Extension: "sql", Body: body + executed + "ROLLBACK;\n", Command: []string{"psql", "-X", "-q", "-f", "{script}"}}
	script.Setup, script.Teardown = p.surroundings()
	return script
}

// surroundings stops at an error in the setup, such as a schema that is already there
// and so is not ours to drop. After that it goes on, to reach the teardown.
func (p *Planner) surroundings() (setup, teardown string) {
	var text strings.Builder
	fmt.Fprintf(&text, "-- Found on PostgreSQL %s.\n", p.session.version)
	if p.private != nil {
		text.WriteString("-- Run it in any database that is otherwise idle: an older snapshot would hold back VACUUM.\n" +
			"-- It makes the schema " + shopSchema + ", drops it at the end, and touches nothing else.\n")
	} else {
		text.WriteString("-- Run it in the same database (psql -d …) as the same role. It only reads.\n")
	}
	text.WriteString("\\set ON_ERROR_STOP on\n")
	if p.private != nil {
		text.WriteString("SET default_statistics_target = 100;\nSET synchronous_commit = on;\nBEGIN;\n" + shopCreate + "\n" + shopTables + "COMMIT;\n" + shopAnalyze + "\n")
		teardown = "RESET ALL;\nSET client_min_messages = warning;\nDROP SCHEMA " + shopSchema + " CASCADE;\n"
	}
	for _, name := range slices.Sorted(maps.Keys(p.session.settings)) {
		text.WriteString(setStatement(name, p.session.settings[name]))
	}
	return text.String() + "\\set ON_ERROR_STOP off\n", teardown
}

func setStatement(name, value string) string {
	literal := "'" + strings.ReplaceAll(value, "'", "''") + "'"
	if strings.Contains(value, `\`) {
		literal = "E" + strings.ReplaceAll(literal, `\`, `\\`)
	}
	if name == "search_path" { // SET would take the whole list for one name
		return "SELECT set_config('search_path', " + literal + ", false) AS search_path \\gset\n"
	}
	return "SET " + name + " = " + literal + ";\n"
}
