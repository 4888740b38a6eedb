package fuzzer

type convertCommand struct{}
