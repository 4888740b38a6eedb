//go:build cgo

package parse

import pg "github.com/pganalyze/pg_query_go/v6"

func parseToJSON(text string) (string, error) { return pg.ParseToJSON(text) }

func scanSQL(text string) (*pg.ScanResult, error) { return pg.Scan(text) }

func deparseSQL(tree *pg.ParseResult) (string, error) { return pg.Deparse(tree) }
