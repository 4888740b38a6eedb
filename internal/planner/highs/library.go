// Package highs solves 0/1 programmes with the HiGHS library.
//
// The library is loaded when it is first needed, through purego, and only the few
// calls that are used are bound. Linking it with cgo would make every build need
// HiGHS's headers, for one search that most campaigns never use.
package highs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/ebitengine/purego"
)

// LibraryVariable names the library's file, where it is not in a usual place.
const LibraryVariable = "PLANFUZZ_HIGHS_LIB"

// ErrMissing means that the library could not be loaded.
var ErrMissing = errors.New("the milp search needs HiGHS: run `micromamba create -y -p ~/.local/share/planfuzz/highs -c conda-forge highs`, or set " +
	LibraryVariable + " to its library file")

// api is the part of highs_c_api.h that is used. A HighsInt is an int32.
type api struct {
	create          func() uintptr
	sizeofInt       func(h uintptr) int32
	setBool         func(h uintptr, option string, value int32) int32
	setInt          func(h uintptr, option string, value int32) int32
	setDouble       func(h uintptr, option string, value float64) int32
	clearModel      func(h uintptr) int32
	addCols         func(h uintptr, n int32, costs, lower, upper []float64, entries int32, starts, rows []int32, values []float64) int32
	addRows         func(h uintptr, n int32, lower, upper []float64, entries int32, starts, columns []int32, values []float64) int32
	setIntegrality  func(h uintptr, from, to int32, kinds []int32) int32
	setSolution     func(h uintptr, columns, rows, columnDuals, rowDuals []float64) int32
	run             func(h uintptr) int32
	modelStatus     func(h uintptr) int32
	getSolution     func(h uintptr, columns, columnDuals, rows, rowDuals []float64) int32
	getDoubleResult func(h uintptr, name string, value *float64) int32
}

func load() (*api, error) {
	if path := os.Getenv(LibraryVariable); path != "" {
		a, err := bind(path)
		if err != nil {
			return nil, fmt.Errorf("%w (%s is set, but: %w)", ErrMissing, LibraryVariable, err)
		}
		return a, nil
	}
	for _, path := range usualPlaces() {
		if a, err := bind(path); err == nil {
			return a, nil
		}
	}
	return nil, ErrMissing
}

// usualPlaces starts with the bare names, for the system's loader to look for.
func usualPlaces() []string {
	names := []string{"libhighs.so.1", "libhighs.so"}
	if runtime.GOOS == "darwin" {
		names = []string{"libhighs.dylib"}
	}
	home, _ := os.UserHomeDir()
	prefixes := []string{os.Getenv("CONDA_PREFIX"), filepath.Join(home, ".local/share/planfuzz/highs"), "/usr/local", "/opt/homebrew"}
	if program, err := exec.LookPath("highs"); err == nil {
		prefixes = append(prefixes, filepath.Join(program, "../.."))
	}
	places := names
	for _, prefix := range prefixes {
		if filepath.IsAbs(prefix) { // never load a library from the working folder
			places = append(places, filepath.Join(prefix, "lib", names[0]))
		}
	}
	return places
}

func bind(path string) (*api, error) {
	library, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return nil, err
	}
	a := &api{}
	for name, function := range map[string]any{
		"Highs_create":                       &a.create,
		"Highs_getSizeofHighsInt":            &a.sizeofInt,
		"Highs_setBoolOptionValue":           &a.setBool,
		"Highs_setIntOptionValue":            &a.setInt,
		"Highs_setDoubleOptionValue":         &a.setDouble,
		"Highs_clearModel":                   &a.clearModel,
		"Highs_addCols":                      &a.addCols,
		"Highs_addRows":                      &a.addRows,
		"Highs_changeColsIntegralityByRange": &a.setIntegrality,
		"Highs_setSolution":                  &a.setSolution,
		"Highs_run":                          &a.run,
		"Highs_getModelStatus":               &a.modelStatus,
		"Highs_getSolution":                  &a.getSolution,
		"Highs_getDoubleInfoValue":           &a.getDoubleResult,
	} {
		address, err := purego.Dlsym(library, name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(function, address)
	}
	return a, nil
}
