// Package hostcpu describes the processor that this process runs on.
package hostcpu

import (
	"bufio"
	"cmp"
	"os"
	"runtime"
	"strings"
	"sync"
)

// Info describes a processor.
type Info struct {
	Name string
	// Identity is equal for two processors only if code built with -march=native on one also runs on the other.
	Identity string
}

// Get describes this processor.
var Get = sync.OnceValue(func() Info {
	fields := map[string]string{}
	if file, err := os.Open("/proc/cpuinfo"); err == nil {
		// The first block is enough, and on a large host the rest is slow to read.
		for lines := bufio.NewScanner(file); lines.Scan() && lines.Text() != ""; {
			key, value, _ := strings.Cut(lines.Text(), ":")
			fields[strings.TrimSpace(key)] = strings.TrimSpace(value)
		}
		_ = file.Close()
	}
	name := cmp.Or(fields["model name"], os.Getenv("PROCESSOR_IDENTIFIER"), runtime.GOARCH+" processor")
	return Info{
		Name:     name,
		Identity: strings.Join([]string{runtime.GOOS, runtime.GOARCH, name, fields["flags"], fields["Features"]}, "|"),
	}
})
