// Package proof holds only tests. They prove by execution what the relations
// claim, on random data, with Prometheus's own engine and a real PostgreSQL.
//
//	input ─engine→ result, state or panes ─steps→ derived answer
//	                                                   ‖ must be equal
//	q′ ───────────────────engine────────────────→ its own answer
//
// The interpreter of the steps reads queries by itself. It shares no code with the
// reference planner or with the sites of package lang, so that no mistake can cancel
// out. Wrong claims go through the same interpreter, to show that it refutes them.
//
// The tests start a private PostgreSQL server. They look for its programs in the
// folder $PLANFUZZ_POSTGRES_BIN, else in `pg_config --bindir`, else on the PATH.
// Under root the server runs as the user nobody, who must be able to read them.
package proof
