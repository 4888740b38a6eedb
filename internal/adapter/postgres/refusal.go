package postgres

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func unsupported(err error) *pb.Reply {
	return &pb.Reply{Status: pb.Status_STATUS_UNSUPPORTED, Reason: err.Error()}
}

// The SQLSTATEs that say nothing about the query.
const (
	queryCanceled      = "57014"
	lockNotAvailable   = "55P03"
	cannotConnectNow   = "57P03"
	tooManyConnections = "53300"
)

func hasCode(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// particulars are the parts of an error's message that differ from query to query.
var particulars = regexp.MustCompile(`(?s): .*|".*"|\S+\(.*\)|\S+\.\S+|\d+`)

// refused returns the reply for a statement that failed, or nil if it was the server
// that did.
func refused(err error) *pb.Reply {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok || refusal.SeverityUnlocalized != "ERROR":
		return nil
	case hasCode(err, queryCanceled, lockNotAvailable):
		return &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: refusal.Message}
	}
	return unsupported(fmt.Errorf("%s (SQLSTATE %s)", particulars.ReplaceAllStringFunc(refusal.Message, func(part string) string {
		if strings.HasPrefix(part, ": ") {
			return ""
		}
		return "…"
	}), refusal.Code))
}
