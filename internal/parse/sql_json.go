package parse

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// The parser can hand over its tree as protobuf or as JSON. Its protobuf writer tries
// each of a Node's 270 fields twice, and takes four times as long as parsing and writing
// JSON do. protojson loses more than that again. So the JSON is recoded as protobuf here.

type recoder struct {
	text bytes.Buffer
	in   jsontext.Decoder
	wire []byte
	err  error
}

var recoders = sync.Pool{New: func() any { return new(recoder) }}

func parseSQL(sql string) (*pg.ParseResult, error) {
	text, err := parseToJSON(sql)
	if err != nil {
		return nil, err
	}
	r, tree := recoders.Get().(*recoder), &pg.ParseResult{}
	defer recoders.Put(r)
	r.text.Reset()
	r.text.WriteString(text)
	r.in.Reset(&r.text, jsontext.AllowDuplicateNames(true)) // looking for them takes time
	r.wire, r.err = r.wire[:0], nil
	if r.message(tree.ProtoReflect().Descriptor()); r.err != nil {
		return nil, fmt.Errorf("reading the parse tree: %w", r.err)
	}
	return tree, proto.Unmarshal(r.wire, tree)
}

func (r *recoder) token() (token jsontext.Token) {
	if r.err == nil {
		token, r.err = r.in.ReadToken()
	}
	return token
}

// inside yields once for each member of the object or array that comes next.
func (r *recoder) inside(yield func() bool) {
	for r.token(); r.err == nil && r.in.PeekKind() != '}' && r.in.PeekKind() != ']'; {
		if !yield() {
			return
		}
	}
	r.token()
}

func (r *recoder) message(of protoreflect.MessageDescriptor) {
	for range r.inside {
		name := r.token().String()
		switch field := of.Fields().ByJSONName(name); {
		case field == nil:
			r.err = fmt.Errorf("%s has no field %q", of.Name(), name)
		case field.IsList():
			for range r.inside {
				r.value(field)
			}
		default:
			r.value(field)
		}
	}
}

func (r *recoder) value(field protoreflect.FieldDescriptor) {
	if of := field.Message(); of != nil {
		const lengthBytes = 4 // a varint may be padded, so the length can be filled in afterwards
		r.wire = append(protowire.AppendTag(r.wire, field.Number(), protowire.BytesType), 0, 0, 0, 0)
		start := len(r.wire)
		r.message(of)
		n := len(r.wire) - start
		copy(r.wire[start-lengthBytes:], []byte{byte(n) | 0x80, byte(n>>7) | 0x80, byte(n>>14) | 0x80, byte(n >> 21)})
		return
	}
	var number int64
	switch token := r.token(); {
	case field.Kind() == protoreflect.StringKind:
		r.wire = protowire.AppendString(protowire.AppendTag(r.wire, field.Number(), protowire.BytesType), token.String())
		return
	case token.Kind() == 't':
		number = 1
	case token.Kind() == '0':
		number = token.Int()
	case field.Enum() != nil:
		if value := field.Enum().Values().ByName(protoreflect.Name(token.String())); value != nil {
			number = int64(value.Number())
		} else {
			r.err = fmt.Errorf("%s has no value %s", field.Enum().Name(), token)
		}
	}
	r.wire = protowire.AppendVarint(protowire.AppendTag(r.wire, field.Number(), protowire.VarintType), uint64(number))
}
