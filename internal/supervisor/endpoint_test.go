package supervisor

import (
	"strings"
	"testing"
)

// An endpoint is only read here. Nothing can be bound or dialled without one.
func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	const refused = "needs mutual TLS"
	for address, want := range map[string]string{
		"7070": "127.0.0.1:7070", ":7070": "127.0.0.1:7070", "LocalHost:7070": "127.0.0.1:7070",
		"127.0.0.2:1": "127.0.0.2:1", "[::1]:1": "[::1]:1",
		"0.0.0.0:1": refused, "[::]:1": refused, "192.0.2.1:1": refused, "localhost.invalid:1": refused, "127.0.0.1.invalid:1": refused,
		"localhost": "must be HOST:PORT", "localhost:70000": "must be HOST:PORT", "": "must be HOST:PORT",
	} {
		e, err := NewEndpoint(address, TLSFiles{})
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && e.address != want {
			t.Errorf("%q: got %v, %v; want %s", address, e, err, want)
		}
	}
	if _, err := NewEndpoint("192.0.2.1:1", TLSFiles{Cert: "cert.pem", Key: "key.pem"}); err == nil || !strings.Contains(err.Error(), "needs all of") {
		t.Errorf("with no authority: %v", err)
	}
}
