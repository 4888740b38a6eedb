package postgres

import (
	"cmp"
	"context"
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"
)

// smallestBuffer is what any idle socket takes without blocking.
const smallestBuffer = 8 << 10

// A pipeline is a connection to which many simple queries have been written at once.
// pgx itself pipelines only the extended protocol.
type pipeline struct {
	conn    *pgxpool.Conn
	unwatch func() bool
	// drained says that every answer has been read, so the connection can serve again.
	drained bool
}

func appendQuery(wire []byte, text string) []byte {
	const lengthAndNul = 5
	wire = binary.BigEndian.AppendUint32(append(wire, 'Q'), uint32(len(text)+lengthAndNul))
	return append(append(wire, text...), 0)
}

func (p *Planner) send(ctx context.Context, wire []byte) (*pipeline, error) {
	if len(wire) == 0 {
		return &pipeline{}, nil
	}
	conn, err := p.acquire(ctx)
	if err != nil {
		return nil, err
	}
	socket := conn.Conn().PgConn().Conn()
	write := func() { _, _ = socket.Write(wire) } // if it fails, so does reading
	if len(wire) <= smallestBuffer {
		write()
	} else {
		go write() // the server stops reading while its answers pile up unread
	}
	return &pipeline{conn: conn, unwatch: context.AfterFunc(ctx, func() { _ = socket.Close() })}, nil
}

// next reads the answer to one message, and gives read each value that is not empty.
func (l *pipeline) next(read func([]byte) error) (failure error) {
	conn := l.conn.Conn().PgConn()
	for {
		// Watching a context for each line would cost more than reading it.
		message, err := conn.ReceiveMessage(context.Background())
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.DataRow:
			if line := message.Values[0]; len(line) > 0 {
				failure = cmp.Or(failure, read(line))
			}
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(message)
		case *pgproto3.ReadyForQuery:
			return failure
		}
	}
}

func (l *pipeline) close() {
	if l.conn == nil {
		return
	}
	if !l.unwatch() || !l.drained {
		_ = l.conn.Conn().PgConn().Conn().Close() // first, or saying goodbye would wait for the writer
		_ = l.conn.Conn().Close(context.Background())
	}
	l.conn.Release()
}
