package testenv

import (
	"testing"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
)

// PostgresBin returns the folder of PostgreSQL's programs.
func PostgresBin(t testing.TB) string {
	t.Helper()
	bin, err := cluster.Find()
	if err != nil {
		Missing(t, "PostgreSQL: set "+cluster.BinVariable+" to the folder of initdb and postgres")
	}
	return bin
}
