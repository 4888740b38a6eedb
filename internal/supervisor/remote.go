package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

const (
	// A service that does not answer a health check in time is lost, however long
	// its planner may take.
	healthInterval = 2 * time.Second
	healthTimeout  = 5 * time.Second
	// relayGrace lets a service report a hang, with the planner's last words, before
	// this side calls it one.
	relayGrace = 2 * time.Second
)

// A remote is one connection to a service.
type remote struct {
	stub
	conn   *grpc.ClientConn
	closed context.Context
	close  context.CancelCauseFunc
}

func dial(ctx context.Context, e *Endpoint) (*remote, error) {
	// gRPC would connect again unseen, to what may be another planner.
	var dialled atomic.Bool
	once := func(ctx context.Context, _ string) (net.Conn, error) {
		if dialled.Swap(true) {
			return nil, errors.New("the connection was closed")
		}
		return (&net.Dialer{Timeout: healthTimeout}).DialContext(ctx, "tcp", e.address)
	}
	conn, err := grpc.NewClient("passthrough:///"+e.name, append(dialOptions(), grpc.WithContextDialer(once),
		grpc.WithTransportCredentials(e.credentials), grpc.WithMaxHeaderListSize(maxTrailerBytes))...)
	if err != nil {
		return nil, err
	}
	r := &remote{stub: stub{relayed: true}, conn: conn}
	r.closed, r.close = context.WithCancelCause(context.Background())
	context.AfterFunc(r.closed, func() { _ = conn.Close() })
	if err = r.checkHealth(ctx); err == nil {
		go r.watch()
		err = r.describe(ctx, conn)
	}
	if err == nil {
		return r, nil
	}
	r.close(err)
	detail := fmt.Sprintf("%s: %s", e, status.Convert(err).Message())
	if status.Code(err) == codes.FailedPrecondition { // its planner would not start
		return nil, errors.New(detail)
	}
	return nil, interruption{&Failure{Kind: lost, Detail: detail + "; is `planner-oracle --listen` there, and do both sides have TLS or neither?"}}
}

func (r *remote) checkHealth(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	response, err := health.NewHealthClient(r.conn).Check(ctx, &health.HealthCheckRequest{})
	switch {
	case status.Code(err) == codes.Unimplemented: // that too is an answer
		return nil
	case err == nil && response.GetStatus() != health.HealthCheckResponse_SERVING:
		return fmt.Errorf("the service says that it is %s", response.GetStatus())
	}
	return err
}

func (r *remote) watch() {
	for {
		select {
		case <-r.closed.Done():
			return
		case <-time.After(healthInterval):
			r.closeIfUnhealthy()
		}
	}
}

func (r *remote) closeIfUnhealthy() {
	if err := r.checkHealth(r.closed); err != nil {
		r.close(fmt.Errorf("a health check failed: %s", status.Convert(err).Message()))
	}
}

func (r *remote) fail(kind Kind, detail string) *Failure {
	if why := context.Cause(r.closed); why != nil { // the call failed because of that
		kind, detail = lost, why.Error()
	}
	r.close(errors.New(detail))
	return &Failure{Kind: kind, Detail: detail, Doubtful: kind == Crash || kind == lost}
}

func (r *remote) silent(timeout time.Duration) *Failure {
	r.closeIfUnhealthy()
	return r.fail(Hang, silence(timeout))
}

func (r *remote) broken(err error) *Failure {
	if failure := relayedFailure(err); failure != nil {
		r.close(err)
		return failure
	}
	if code := status.Code(err); code == codes.Unavailable || code == codes.Canceled {
		return r.fail(lost, status.Convert(err).Message())
	}
	r.closeIfUnhealthy()
	return r.fail(Crash, "error: "+status.Convert(err).Message())
}

func (r *remote) shutDown() { r.close(nil) }
