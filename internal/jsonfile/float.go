package jsonfile

import "strconv"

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
