package supervisor

import (
	"bytes"
	"context"
	"io"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
)

// Of a planner's standard error, keptBytes are kept and tailBytes are shown.
const (
	keptBytes = 256 << 10
	tailBytes = 8 << 10
)

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, p...); len(t.text) > 2*keptBytes {
		t.text = append(t.text[:0], t.text[len(t.text)-keptBytes:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	start := max(0, len(t.text)-tailBytes)
	// A dump of every goroutine must not push out the line that says what went wrong.
	if cause := max(bytes.LastIndex(t.text, []byte("panic: ")), bytes.LastIndex(t.text, []byte("fatal error: "))); cause >= 0 && cause < start {
		return string(t.text[cause:cause+tailBytes/2]) + "\n…\n" + strings.TrimSpace(string(t.text[start+tailBytes/2:]))
	}
	return strings.TrimSpace(string(t.text[start:]))
}

// causeLine is how Go, JavaScript, Python and Java say what went wrong.
var causeLine = regexp.MustCompile(`panic: .*|\b\w*(Error|Exception)( \[\w+\])?: .*`)

// lastWords cuts standard error short enough for one line of an error.
func lastWords(text string) string {
	const most = 400
	if causes := causeLine.FindAllString(text, -1); len(causes) > 0 {
		text = causes[len(causes)-1] // and not the end of its stack
	}
	text = strings.Join(strings.Fields(text), " ")
	return text[max(0, len(text)-most):]
}

var handshakeLine = regexp.MustCompile(`\d\|\d+\|(unix|tcp)\|[^|\n]+(\|[^\n]*)?\n`)

// A handshake is written a plugin's standard output, and reads as just go-plugin's
// handshake line. It reads as empty if the output or the start-up ends without one.
type handshake struct {
	*io.PipeReader
	writer  *io.PipeWriter
	partial []byte
	found   atomic.Bool
}

func newHandshake(startUp context.Context) *handshake {
	h := &handshake{}
	h.PipeReader, h.writer = io.Pipe()
	context.AfterFunc(startUp, h.end)
	return h
}

func (h *handshake) Write(p []byte) (int, error) {
	if h.seen() {
		return len(p), nil
	}
	h.partial = append(h.partial, p...)
	if line := handshakeLine.Find(h.partial); line != nil {
		h.found.Store(true)
		_, _ = h.writer.Write(line) // it fails only if the start-up is over
	}
	h.partial = h.partial[max(bytes.LastIndexByte(h.partial, '\n')+1, len(h.partial)-tailBytes):]
	return len(p), nil
}

func (h *handshake) seen() bool { return h.found.Load() }

func (h *handshake) end() { _ = h.writer.Close() }
