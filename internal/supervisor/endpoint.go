package supervisor

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// An Endpoint is where a service listens. Off loopback, it has mutual TLS.
type Endpoint struct {
	// name is as the user gave it, and address is what is bound or dialled.
	name, address string
	credentials   credentials.TransportCredentials
}

func (e *Endpoint) String() string { return e.name }

// TLSFiles are in PEM. CA is what the other side's certificate must be signed by.
type TLSFiles struct{ Cert, Key, CA string }

// NewEndpoint reads HOST:PORT, in which no host means loopback. It resolves no name,
// so the only one that counts as loopback is localhost.
func NewEndpoint(address string, files TLSFiles) (*Endpoint, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return nil, errors.New("the address must be HOST:PORT")
	}
	e := &Endpoint{name: address, address: address, credentials: insecure.NewCredentials()}
	if host == "" || strings.EqualFold(host, "localhost") {
		e.name, e.address, host = "localhost:"+port, "127.0.0.1:"+port, "127.0.0.1"
	}
	if files != (TLSFiles{}) {
		e.credentials, err = files.credentials()
		return e, err
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address, and so needs mutual TLS: give --tls-cert, --tls-key and --tls-ca", host)
	}
	return e, nil
}

// credentials suit either side.
func (f TLSFiles) credentials() (credentials.TransportCredentials, error) {
	if f.Cert == "" || f.Key == "" || f.CA == "" {
		return nil, errors.New("mutual TLS needs all of --tls-cert, --tls-key and --tls-ca")
	}
	own, err := tls.LoadX509KeyPair(f.Cert, f.Key)
	if err != nil {
		return nil, fmt.Errorf("reading %s and %s: %w", f.Cert, f.Key, err)
	}
	pem, err := os.ReadFile(f.CA)
	if err != nil {
		return nil, err
	}
	authority := x509.NewCertPool()
	if !authority.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no certificate in PEM", f.CA)
	}
	return credentials.NewTLS(&tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{own},
		RootCAs: authority, ClientCAs: authority, ClientAuth: tls.RequireAndVerifyClientCert,
	}), nil
}
