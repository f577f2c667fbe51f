package devtest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

const childVariable = "GSTGPU_TEST_CHILD"

// IsChild reports whether this process was started by [Child] for this test.
func IsChild(t testing.TB) bool { return os.Getenv(childVariable) == t.Name() }

// Child runs this test again, alone, in a new process with more variables ("NAME=value"), and fails if that does.
// It is for what a process decides once, such as which library it loads.
//
//	if !devtest.IsChild(t) {
//		devtest.Child(t, "GST_GPU_NVRTC_LIBNAME=absent")
//		return
//	}
func Child(t testing.TB, env ...string) {
	t.Helper()
	LongChild(t, 0, env...)
}

// LongChild is [Child] for a test that needs so much more time than others.
func LongChild(t testing.TB, more time.Duration, env ...string) {
	t.Helper()
	self, err := os.Executable()
	Check(t, err)
	levels := strings.Split(t.Name(), "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	limit := 8*time.Minute + more
	ctx, cancel := context.WithTimeout(t.Context(), limit+time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, self, "-test.v", "-test.run="+strings.Join(levels, "/"), "-test.timeout="+limit.String())
	command.Env = append(append(os.Environ(), childVariable+"="+t.Name()), env...)
	output, err := command.CombinedOutput()
	// A margin keeps go test from reading the child's verdicts as this process's own.
	quoted := bytes.ReplaceAll(append([]byte("\n"), bytes.TrimSpace(output)...), []byte("\n"), []byte("\n| "))
	if err != nil || !bytes.Contains(output, []byte("--- PASS: "+t.Name()+" ")) {
		t.Fatalf("the child process did not pass (%v):%s", err, quoted)
	}
	t.Logf("%s", quoted)
}
