package oracle

import (
	"context"
	"errors"
	"os"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres"
	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/sdk"
)

type postgresCommand struct {
	BinDir string   `xor:"server" placeholder:"DIR" help:"Start a private cluster with the initdb and postgres in this folder. Default: the usual places."`
	DSN    *string  `name:"dsn" xor:"server" placeholder:"DSN" help:"Use this database, and only read it: a URL, or keyword=value pairs."`
	Set    []string `sep:"none" placeholder:"NAME=VALUE" help:"Change a setting in every session. Repeatable."`
}

func (c *postgresCommand) Run(ctx context.Context, env cli.Env) error {
	if os.Getenv(sdk.Handshake().MagicCookieKey) == "" {
		return errors.New("postgres is for the fuzzer to start, as in `fuzzer --planner 'planner-oracle postgres'`")
	}
	config := postgres.Config{BinDir: c.BinDir, Settings: c.Set, Log: env.Stderr}
	if c.DSN != nil {
		if config.DSN = *c.DSN; config.DSN == "" {
			return errors.New("--dsn is empty; to take everything from PGHOST and the like, give --dsn postgres://")
		}
	}
	p, err := postgres.Open(ctx, config)
	if err != nil {
		return cli.CannotTest.Because(err)
	}
	sdk.Serve(p)
	return p.Close()
}
