package e2e

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
)

// listen starts a service on loopback, and returns the address that it bound.
func listen(t *testing.T, address string, flags ...string) (*exec.Cmd, string) {
	t.Helper()
	cmd := exec.Command(filepath.Join(bin, "planner-oracle"), append([]string{"--listen", address}, flags...)...)
	stdout, _ := cmd.StdoutPipe()
	cmd.Stderr = os.Stderr
	startIn(t, cmd, os.TempDir())
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	bound, ok := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !ok || !strings.HasPrefix(bound, "127.0.0.1:") {
		t.Fatalf("the service said %q", line)
	}
	return cmd, bound
}

func TestServiceGivesTheSameCampaign(t *testing.T) {
	t.Parallel()
	service, address := listen(t, ":0", "--disable-rule", "filter")
	flags := []string{"--cases", "10", "--jobs", "2", "--max-shrink-attempts", "20", "--planner"}
	got, want := campaign(t, append(flags, "grpc://"+address)...), campaign(t, append(flags, bin+"/planner-oracle --disable-rule filter")...)
	if !reflect.DeepEqual(got.Relations, want.Relations) || !reflect.DeepEqual(got.Findings, want.Findings) || len(got.Findings) == 0 {
		t.Fatalf("served:\n%s\nstarted:\n%s", got.stdout, want.stdout)
	}
	replay, _, _ := strings.Cut(shellBlock.FindStringSubmatch(got.file(t, got.Findings[0].Draft))[1], "\n")
	if output, err := paste(t.Context(), t, replay); exitCode(err) != 1 || !strings.Contains(replay, "grpc://") {
		t.Errorf("%s\nended with %v: %s", replay, err, output)
	}

	conn, _ := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	defer func() { _ = conn.Close() }()
	if response, err := health.NewHealthClient(conn).Check(t.Context(), &health.HealthCheckRequest{}); response.GetStatus() != health.HealthCheckResponse_SERVING {
		t.Errorf("health: %v, %v", response, err)
	}
	_ = service.Process.Signal(syscall.SIGTERM)
	if err := service.Wait(); err != nil {
		t.Errorf("the service ended with %v", err)
	}
	if output, err := fuzzer(t.TempDir(), "--planner", "grpc://"+address).CombinedOutput(); exitCode(err) != 3 || !bytes.Contains(output, []byte("connection refused")) {
		t.Errorf("with no service: %v: %s", err, output)
	}
}

func TestServiceReportsItsPlannersFailures(t *testing.T) {
	for fault, want := range map[string][2]string{
		"panic": {"crash", "panic: poisoned"}, "sleep": {"hang", "no reply within 1s"}, "nan": {"bad-reply", "a cost of NaN"},
	} {
		pids := t.TempDir()
		_, address := listen(t, "localhost:0", "--planner", faulty("-fault "+fault+" -pids "+pids))
		flags := []string{"--cases", "3", "--relations", "f", "--max-shrink-attempts", "0", "--case-timeout-s", "1", "--planner", "grpc://" + address}
		r := campaign(t, slices.Concat(poisoned, flags)...)
		if len(r.Findings) != 1 || string(r.Findings[0].Kind) != want[0] || r.Relations[0].Holds != 2 {
			t.Fatalf("%s:\n%s", fault, r.stdout)
		}
		if draft := r.file(t, r.Findings[0].Draft); !strings.Contains(draft, want[1]) || !strings.Contains(draft, "last words") {
			t.Error(draft)
		}
		checkGone(t, pids) // each ends with its connection
	}
}

var freezeService = flag.Bool("freeze-service", false, "also freeze a service until its health check fails")

func TestLostServiceBlamesNoWorkload(t *testing.T) {
	t.Parallel()
	dir, pids, slow := filepath.Join(t.TempDir(), "out"), t.TempDir(), filepath.Join(t.TempDir(), "slow")
	flags := []string{"--cases", "8", "--jobs", "1", "--case-timeout-s", "30", "--planner"}
	want := campaign(t, append(flags, faulty(""))...)
	if err := os.WriteFile(slow, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	planner := []string{"--planner", faulty("-pids " + pids + " -slow-while " + slow)}
	service, address := listen(t, ":0", planner...)
	var output bytes.Buffer
	cmd := fuzzer(dir, append(flags, "grpc://"+address)...)
	cmd.Stdout, cmd.Stderr = &output, &output
	startIn(t, cmd, t.TempDir())

	watcher := &assailant{pids, map[int]bool{}}
	const noSignal = 0
	signals := []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM}
	if *freezeService {
		signals = append(signals, syscall.SIGSTOP)
	}
	for i, signal := range signals {
		watcher.strike(t, []int64{3, 1, 3}[i], noSignal) // the second lands on the retry
		_ = service.Process.Signal(signal)
		if signal == syscall.SIGSTOP {
			time.Sleep(8 * time.Second) // until a health check has failed
			_ = service.Process.Signal(syscall.SIGCONT)
		} else {
			_ = service.Wait()
			service, _ = listen(t, address, planner...)
		}
	}
	_ = os.Remove(slow)
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}
	got := readRun(t, dir, output.String())
	if !reflect.DeepEqual(got.Relations, want.Relations) || got.Planner.Restarts != len(signals) || !strings.Contains(got.file(t, "summary.md"), "lost connection") {
		t.Errorf("served:\n%s\n%s\nstarted:\n%s", got.stdout, got.file(t, "summary.md"), want.stdout)
	}
	checkGone(t, pids)
}

// selfSigned writes a certificate for loopback that is its own authority, and its key.
func selfSigned(t *testing.T) (cert, key string) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	secret, _ := x509.MarshalPKCS8PrivateKey(private)
	cert, key = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	_ = os.WriteFile(cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600)
	_ = os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600)
	return cert, key
}

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	serverCert, serverKey := selfSigned(t)
	clientCert, clientKey := selfSigned(t)
	otherCert, otherKey := selfSigned(t)
	files := func(cert, key, ca string) []string {
		return []string{"--tls-cert", cert, "--tls-key", key, "--tls-ca", ca}
	}
	_, address := listen(t, ":0", files(serverCert, serverKey, clientCert)...)
	for name, test := range map[string]struct {
		flags []string
		exit  int
	}{
		"both are known":    {files(clientCert, clientKey, serverCert), 0},
		"an unknown client": {files(otherCert, otherKey, serverCert), 3},
		"an unknown server": {files(clientCert, clientKey, otherCert), 3},
		"no TLS":            {nil, 3},
	} {
		output, err := fuzzer(t.TempDir(), append(test.flags, "--cases", "1", "--planner", "grpc://"+address)...).CombinedOutput()
		if exitCode(err) != test.exit {
			t.Errorf("%s: %v: %s", name, err, output)
		}
	}
}
