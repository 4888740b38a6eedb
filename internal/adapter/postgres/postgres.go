// Package postgres makes a plugin of PostgreSQL's planner. A query's cost is the
// total cost that EXPLAIN gives it, and the rules are the enable_* settings.
//
// It runs a private cluster that holds a small shop, or uses the user's own
// database. Either way the sources are read from the catalog, every transaction is
// read-only and under a statement timeout, and only Measure executes a query.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

var (
	_ sdk.BatchPlanner = (*Planner)(nil)
	_ sdk.Measurer     = (*Planner)(nil)
)

// Config says which server to use, and how.
type Config struct {
	// BinDir is the folder of the programs of a private cluster. Empty means a usual place.
	BinDir string
	// DSN names the user's own database, which is then used in place of a private cluster.
	DSN string
	// Settings are set in every session, as NAME=VALUE.
	Settings []string
	// Log gets the end of a private server's log if it fails.
	Log io.Writer
}

// A Planner is safe for concurrent use. Each call has a connection to itself.
type Planner struct {
	// private is nil if the database is the user's.
	private *cluster.Cluster
	log     io.Writer
	pool    *pgxpool.Pool
	session *session
	sources []*pb.Source
	// messageSize is how many requests the next message may hold.
	messageSize atomic.Int64
}

// Open starts or reaches the server, and reads its catalog. An error says what to do.
func Open(ctx context.Context, config Config) (*Planner, error) {
	chosen, err := parseSettings(config.Settings)
	if err != nil {
		return nil, err
	}
	p := &Planner{log: config.Log}
	if config.DSN != "" {
		err = p.connect(ctx, config.DSN, chosen)
	} else {
		err = p.startPrivate(ctx, config.BinDir, chosen)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Planner) startPrivate(ctx context.Context, bin string, chosen settings) (err error) {
	const advice = "give --bin-dir a folder with initdb and postgres of PostgreSQL 14 or later, or give --dsn"
	if bin == "" {
		if bin, err = cluster.Find(); err != nil {
			return fmt.Errorf("%w; install one, %s", err, advice)
		}
	}
	if p.private, err = cluster.Start(ctx, bin); err != nil {
		return fmt.Errorf("%w; %s", err, advice)
	}
	if err := loadShop(ctx, p.private); err != nil {
		return fmt.Errorf("loading the private cluster: %w; %s", err, advice)
	}
	if err := p.connect(ctx, p.private.DSN(shopReader), shopSettings.with(chosen)); err != nil {
		return err
	}
	for _, source := range p.sources {
		source.SpareIndexes = slices.DeleteFunc(slices.Clone(spareIndexes), func(i *pb.Index) bool { return i.GetTable() != source.GetName() })
	}
	return nil
}

// Close ends the connections, and a private cluster.
func (p *Planner) Close() (err error) {
	if p.private != nil {
		err = p.private.Stop() // first, so that no call is left for the pool to wait for
	}
	if p.pool != nil {
		p.pool.Close()
	}
	return err
}

// Describe implements sdk.Planner.
func (p *Planner) Describe(context.Context) (*pb.Description, error) {
	d := &pb.Description{
		Name:       "postgres",
		Version:    p.session.version,
		CostUnit:   "cost units",
		WorkUnit:   "buffers",
		Languages:  []pb.Language{pb.Language_LANGUAGE_SQL},
		Dialect:    pb.Dialect_DIALECT_POSTGRESQL,
		PlansApart: true,
		Concurrent: true,
		DryRuns:    true,
		Sources:    p.sources,
		// The planner takes costs within 1% for equal at every step, and that adds up.
		RelativeTolerance: new(0.05),
		// About what it costs to look up one row in an index.
		AbsoluteTolerance: new(10.0),
		LacksFeatures: []string{
			"approximation", "latency-bound", "phase", "range-evaluation", "no-raw-retention", "results-retained",
		},
	}
	for _, name := range p.session.rules {
		d.Rules = append(d.Rules, &pb.Rule{Name: name, Kind: pb.RuleKind_RULE_KIND_IMPLEMENTATION})
	}
	if p.private != nil {
		d.Models = []pb.Fact{pb.Fact_FACT_INDEXES}
	}
	return d, nil
}

// lost is the error of a call that lost its server.
func (p *Planner) lost(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	words := err.Error()
	if p.private != nil {
		words = p.private.LastWords() + "\n" + words
	}
	_, _ = fmt.Fprintln(p.log, words) // there is nowhere else to say it
	// How a connection breaks is down to chance, and findings are told apart by this text.
	return errors.New("lost the connection to the PostgreSQL server")
}
