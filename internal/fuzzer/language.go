package fuzzer

import (
	"fmt"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A language is the value of --language.
type language pb.Language

const anyLanguage = language(pb.Language_LANGUAGE_UNSPECIFIED)

func (l language) String() string { return enumWord(pb.Language(l).String()) }

func (l *language) UnmarshalText(text []byte) error {
	number, ok := pb.Language_value["LANGUAGE_"+strings.ToUpper(string(text))]
	if *l = language(number); !ok && len(text) > 0 {
		return fmt.Errorf("%q is neither promql nor sql", text)
	}
	return nil
}

func (l language) allowed() []pb.Language {
	if l == anyLanguage {
		return []pb.Language{pb.Language_LANGUAGE_PROMQL, pb.Language_LANGUAGE_SQL}
	}
	return []pb.Language{pb.Language(l)}
}
