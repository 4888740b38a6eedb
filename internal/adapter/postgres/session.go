package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	oldestVersion = 14
	// connectTimeout is within the shortest time that the fuzzer gives an oracle to start.
	connectTimeout = 7 * time.Second
	retryAfter     = 100 * time.Millisecond
	// mostConnections is within a server's default limit. Further calls wait.
	mostConnections = 64
)

// A session is what all the connections have in common.
type session struct {
	// settings are sent at login, and so are what a rollback or a RESET goes back to.
	settings settings
	version  string
	major    int
	timeout  time.Duration
	// rules are the enable_* settings that are on.
	rules []string
	// rulesOff says that some are off that are on by default.
	rulesOff bool
	// plainTypes are those, but for numbers, in which equal values have one spelling.
	plainTypes []uint32
}

// sessionQuery also lists a search path: the role's own, then every other schema in
// which it can read a table.
const sessionQuery = `
SELECT split_part(current_setting('server_version'), ' ', 1),
  current_setting('server_version_num')::int / 10000,
  current_setting('transaction_read_only')::bool,
  (SELECT setting::bigint FROM pg_settings WHERE name = 'statement_timeout'),
  ARRAY(SELECT name FROM pg_settings WHERE name LIKE 'enable\_%' AND setting = 'on' ORDER BY name COLLATE "C"),
  EXISTS (SELECT FROM pg_settings WHERE name LIKE 'enable\_%' AND setting = 'off' AND boot_val = 'on'),
  ARRAY(SELECT oid FROM pg_type WHERE typtype = 'e'
    OR oid = ANY ('{bool, date, time, timestamp, timestamptz, uuid, bytea, inet, cidr, macaddr, money}'::regtype[])
    OR oid = ANY ('{text, varchar, bpchar, name}'::regtype[]) AND NOT EXISTS (SELECT FROM pg_collation WHERE NOT collisdeterministic)),
  array_to_string(ARRAY(
    SELECT quote_ident(nspname) FROM pg_namespace n
    WHERE nspname = ANY (current_schemas(false))
      OR nspname !~ '^pg_|^information_schema$' AND has_schema_privilege(n.oid, 'USAGE') AND EXISTS (
        SELECT FROM pg_class c WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'm') AND has_table_privilege(c.oid, 'SELECT'))
    ORDER BY array_position(current_schemas(false), nspname), nspname), ', ')`

// connect learns about the server and its tables, and makes the pool.
func (p *Planner) connect(ctx context.Context, dsn string, chosen settings) error {
	config, err := pgxpool.ParseConfig(dsn)
	// After an empty value, as in "user= password=x", the password would be taken for a name.
	if err != nil || strings.Contains(config.ConnConfig.Host+config.ConnConfig.User+config.ConnConfig.Database, "password=") {
		// The error is not passed on: it quotes the string, and may miss the password in it.
		return errors.New("--dsn cannot be read, or names a file that cannot; write it as postgres://USER@HOST:PORT/DATABASE " +
			"with special characters percent-encoded, or as 'host=HOST user=USER dbname=DATABASE'")
	}
	p.session = &session{settings: defaultSettings.with(chosen).with(fixedSettings)}
	p.session.configure(config.ConnConfig)
	conn, err := logIn(ctx, config.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // it only read
	if err := p.session.read(ctx, conn); err != nil {
		return err
	}
	if p.sources, err = readCatalog(ctx, conn, p.session.settings["search_path"]); err != nil {
		return fmt.Errorf("reading the catalog: %w", err)
	}
	if len(p.sources) == 0 {
		return fmt.Errorf("the role %q can read no table in the database; name another database in --dsn, or grant USAGE on a schema and SELECT on its tables", config.ConnConfig.User)
	}
	p.session.configure(config.ConnConfig)
	config.MaxConns = mostConnections
	p.pool, err = pgxpool.NewWithConfig(ctx, config)
	return err
}

// acquire returns a connection. If the server allows fewer than there are calls, it
// waits for one of ours to come free.
func (p *Planner) acquire(ctx context.Context) (*pgxpool.Conn, error) {
	for {
		conn, err := p.pool.Acquire(ctx)
		if !hasCode(err, tooManyConnections) {
			return conn, err
		}
		time.Sleep(retryAfter)
	}
}

func (s *session) configure(config *pgx.ConnConfig) {
	// The server takes a name in any letter case, so one setting could be there twice.
	maps.DeleteFunc(config.RuntimeParams, func(name, _ string) bool { return s.settings[strings.ToLower(name)] != "" })
	maps.Copy(config.RuntimeParams, s.settings)
}

func (s *session) read(ctx context.Context, conn *pgx.Conn) error {
	var (
		readOnly  bool
		timeoutMs int64
		path      string
	)
	if err := conn.QueryRow(ctx, sessionQuery).Scan(&s.version, &s.major, &readOnly, &timeoutMs, &s.rules, &s.rulesOff, &s.plainTypes, &path); err != nil {
		return fmt.Errorf("reading the server's settings: %w", err)
	}
	switch s.timeout = time.Duration(timeoutMs) * time.Millisecond; {
	case s.major < oldestVersion:
		return fmt.Errorf("the server is PostgreSQL %s; use %d or later", s.version, oldestVersion)
	case !readOnly:
		return errors.New("the server ignored the settings that make a session read-only; connect to it directly, and not through a pooler")
	case s.timeout == 0:
		return errors.New("queries only run under a statement timeout; give --set statement_timeout a value above 0")
	}
	s.settings = settings{"search_path": path}.with(s.settings)
	return nil
}

// logIn waits for a server that is starting, as one is after a crash, or is full.
func logIn(ctx context.Context, config *pgx.ConnConfig) (*pgx.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	for {
		conn, err := pgx.ConnectConfig(ctx, config)
		if err == nil {
			return conn, nil
		}
		refusal, refused := errors.AsType[*pgconn.PgError](err)
		if !refused {
			return nil, unreachable(config, err)
		}
		if deadline, _ := ctx.Deadline(); !hasCode(err, cannotConnectNow, tooManyConnections) || time.Until(deadline) < time.Second {
			return nil, fmt.Errorf("the server refused the login: %s; %s", refusal.Message, loginAdvice(refusal))
		}
		time.Sleep(retryAfter)
	}
}

func unreachable(config *pgx.ConnConfig, err error) error {
	// The error has a line for each attempt, and the last words of each say why.
	text := err.Error()
	return fmt.Errorf("no PostgreSQL server answers at %s, port %d (%s); start it, or correct the host and port in --dsn",
		config.Host, config.Port, strings.TrimSpace(text[strings.LastIndex(text, ": ")+1:]))
}

func loginAdvice(refusal *pgconn.PgError) string {
	switch refusal.Code[:min(2, len(refusal.Code))] {
	case "28": // invalid authorization
		return "check the user in --dsn, the password (there, in PGPASSWORD or in ~/.pgpass) and pg_hba.conf"
	case "3D": // invalid catalog name
		return "name an existing database in --dsn"
	case "22", "42", "55": // a bad value, an unknown name, a missing privilege, a setting that cannot change now
		return "check --set, and the role's privileges"
	case "08": // a pooler that takes no settings at login
		return "connect to the server directly, and not through a pooler"
	}
	return "try again when the server takes connections"
}
