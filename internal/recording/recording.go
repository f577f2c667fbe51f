// Package recording writes down the programs that a process loads, so that gstgpu precompile can compile the very
// same ones for other devices.
package recording

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gstgpu/gstgpu/rtc"
)

// Variable names the folder to record in.
const Variable = "GST_GPU_RECORD_DIR"

const suffix = ".program.json"

// record keeps text as bytes, because JSON would change a string that is not UTF-8, and with it the cache's key.
type record struct {
	rtc.Program
	Source  []byte
	Headers map[string][]byte
}

// Write records a program, if the variable is set.
func Write(p rtc.Program) error {
	dir := os.Getenv(Variable)
	if dir == "" {
		return nil
	}
	r := record{Program: p, Source: []byte(p.Source), Headers: map[string][]byte{}}
	for name, text := range p.Headers {
		r.Headers[name] = []byte(text)
	}
	data, err := json.Marshal(r)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		sum := sha256.Sum256(data)
		err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("%x%s", sum[:8], suffix)), data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot record a kernel: %w: correct or unset %s", err, Variable)
	}
	return nil
}

// Read gives the programs recorded in a folder.
func Read(dir string) ([]rtc.Program, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var programs []rtc.Program
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), suffix) {
			continue
		}
		path := filepath.Join(dir, file.Name())
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var r record
		if err := json.Unmarshal(data, &r); err != nil {
			return nil, fmt.Errorf("%s is damaged (%w): delete it and record again", path, err)
		}
		p := r.Program
		p.Source, p.Headers = string(r.Source), map[string]string{}
		for name, text := range r.Headers {
			p.Headers[name] = string(text)
		}
		programs = append(programs, p)
	}
	if len(programs) == 0 {
		return nil, fmt.Errorf("%s holds no recorded kernel: first run the pipeline with %s=%[1]s", dir, Variable)
	}
	return programs, nil
}
