package jsonfile

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// A Message is a protocol message as a value for Encode and Decode.
type Message[M proto.Message] struct {
	Value M
	full  bool
}

// Of returns m as a Message that leaves out zeros and empty lists.
func Of[M proto.Message](m M) Message[M] { return Message[M]{Value: m} }

// Full returns m as a Message that has them, which is easier on scripts.
func Full[M proto.Message](m M) Message[M] { return Message[M]{m, true} }

// MarshalJSON uses the field names of the .proto files.
func (m Message[M]) MarshalJSON() ([]byte, error) {
	return protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: m.full}.Marshal(m.Value)
}

// UnmarshalJSON keeps the library's name out of its errors, and its columns, which
// are not the file's.
func (m *Message[M]) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	m.Value = m.Value.ProtoReflect().Type().New().Interface().(M)
	err := protojson.Unmarshal(text, m.Value)
	if err == nil {
		return nil
	}
	part := protoError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(cmp.Or(part[1], "1"))
	return &messageError{line, part[2]}
}

// The library varies the space after its name on purpose.
var protoError = regexp.MustCompile(`(?s)^(?:proto:.)?(?:[a-z ]*\(line (\d+):\d+\): )?(.*)`)

// A messageError counts lines from the start of the message.
type messageError struct {
	line int
	text string
}

func (e *messageError) Error() string { return fmt.Sprintf("line %d: %s", e.line, e.text) }

// A Float is written as a string, because a JSON number cannot be infinite.
type Float float64

// MarshalText loses no precision.
func (f Float) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(f), 'g', -1, 64), nil
}

// UnmarshalText reads what MarshalText writes.
func (f *Float) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	*f = Float(value)
	return err
}
