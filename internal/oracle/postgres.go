package oracle

import (
	"context"
	"errors"

	"github.com/alecthomas/kong"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres"
	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/sdk"
)

type postgresCommand struct {
	BinDir string   `xor:"server" placeholder:"DIR" help:"Start a private cluster with the initdb and postgres in this folder. Default: the usual places."`
	DSN    dsn      `name:"dsn" xor:"server" placeholder:"DSN" help:"Use this database, and only read it: a URL, or keyword=value pairs."`
	Set    []string `sep:"none" placeholder:"NAME=VALUE" help:"Change a setting in every session. Repeatable."`
}

type dsn string

// Decode catches a connection string that lacks its quotes. The parser's own error
// would repeat the next word, which may be the password.
func (d *dsn) Decode(ctx *kong.DecodeContext) error {
	if err := ctx.Scan.PopValueInto("connection string", (*string)(d)); err != nil {
		return err
	}
	switch {
	case ctx.Scan.Peek().IsValue():
		return errors.New(`give the connection string as one word, as in --dsn "host=HOST dbname=DATABASE"`)
	case *d == "":
		return errors.New("it is empty; to take everything from PGHOST and the like, give --dsn postgres://")
	}
	return nil
}

func (c *postgresCommand) Run(ctx context.Context, env cli.Env) error {
	if err := startedByFuzzer("postgres"); err != nil {
		return err
	}
	p, err := postgres.Open(ctx, postgres.Config{BinDir: c.BinDir, DSN: string(c.DSN), Settings: c.Set, Log: env.Stderr})
	if err != nil {
		return cli.CannotTest.Because(err)
	}
	sdk.Serve(p)
	return p.Close()
}
