// Package dl loads C libraries at run time and calls into them, without cgo and without panicking.
package dl

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
)

// Library is a loaded shared library.
type Library struct {
	// Name is the name or path that it was loaded by.
	Name   string
	handle uintptr
}

// Open loads one library by name or path.
func Open(name string) (*Library, error) {
	handle, err := open(name)
	if err != nil {
		return nil, err
	}
	return &Library{Name: name, handle: handle}, nil
}

// Close unloads the library. Vendor libraries keep threads and exit handlers, so they are never closed.
func (l *Library) Close() error { return unload(l.handle) }

// Lookup gives a function of the library, or zero if it has none of that name.
func (l *Library) Lookup(name string) Func { return Func{Name: name, address: lookup(l.handle, name)} }

// Symbols says which variable receives which function.
type Symbols map[string]*Func

// Bind looks up every symbol. The error names all that are missing.
func (l *Library) Bind(symbols Symbols) error {
	var missing []string
	for name, f := range symbols {
		if *f = l.Lookup(name); !f.Found() {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		slices.Sort(missing)
		return fmt.Errorf("%s lacks %s: install a newer version", l.Name, strings.Join(missing, ", "))
	}
	return nil
}

// Search describes where a library may be.
type Search struct {
	// What names the library in errors, as in "NVRTC".
	What string
	// Overrides are environment variables. The first that is set gives the only name to try.
	Overrides []string
	// Names are tried in order.
	Names []string
	// Cure says what to install.
	Cure string
}

// ErrNotFound is wrapped by the error of a search that found nothing.
var ErrNotFound = errors.New("library not found")

type searchError string

func (e searchError) Error() string { return string(e) }
func (searchError) Unwrap() error   { return ErrNotFound }

// Override gives the variable that overrides the search and its value, or two empty strings.
func (s Search) Override() (variable, name string) {
	for _, v := range s.Overrides {
		if name := os.Getenv(v); name != "" {
			return v, name
		}
	}
	return "", ""
}

// Open loads the first candidate that loads. It remembers nothing, so a library installed later is found.
func (s Search) Open() (*Library, error) {
	if variable, name := s.Override(); name != "" {
		lib, err := Open(name)
		if err != nil {
			return nil, searchError(fmt.Sprintf("no %s library (tried %s, from %s: %v): correct or unset %s, or %s",
				s.What, name, variable, err, variable, s.Cure))
		}
		return lib, nil
	}
	tried := make([]string, len(s.Names))
	for i, name := range s.Names {
		lib, err := Open(name)
		if err == nil {
			return lib, nil
		}
		tried[i] = name
		if !absent(name, err) {
			tried[i] += " [" + err.Error() + "]"
		}
	}
	cure := s.Cure
	if len(s.Overrides) > 0 {
		cure += " or set " + s.Overrides[0]
	}
	return nil, searchError(fmt.Sprintf("no %s library (tried %s): %s", s.What, strings.Join(tried, ", "), cure))
}

// Once loads a value on first use and keeps it. A failure is not kept: the next use tries again.
type Once[T any] struct {
	mu    sync.Mutex
	value *T
}

// Get gives the kept value, or calls load.
func (o *Once[T]) Get(load func() (*T, error)) (*T, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.value == nil {
		value, err := load()
		if err != nil {
			return nil, err
		}
		o.value = value
	}
	return o.value, nil
}
