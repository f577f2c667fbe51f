package dl

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"
)

func TestCall(t *testing.T) {
	libc, err := Search{Names: []string{"libabsent.so", "libc.so.6"}}.Open()
	if err != nil {
		t.Fatal(err)
	}
	var strchr, abs, absent Func
	err = libc.Bind(Symbols{"strchr": &strchr, "abs": &abs, "no_such_function": &absent})
	if err == nil || !strings.Contains(err.Error(), "lacks no_such_function:") || absent.Found() {
		t.Errorf("a missing symbol gave %v", err)
	}
	text := Escape([]byte("find me\x00"))
	if got := GoString(strchr.Call(uintptr(unsafe.Pointer(&text[0])), 'm')); got != string(text[5:7]) {
		t.Errorf("got %q", got)
	}
	if got := int32(abs.Fast(^uintptr(6))); got != 7 || filepath.Base(abs.File()) != "libc.so.6" {
		t.Errorf("abs(-7) from %s is %d", abs.File(), got)
	}
}

func TestSearchSaysWhyAFileWouldNotLoad(t *testing.T) {
	broken := filepath.Join(t.TempDir(), "libbroken.so")
	if err := os.WriteFile(broken, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := Search{What: "test", Overrides: []string{"DL_TEST_NAME"}, Names: []string{"libabsent.so", broken}, Cure: "install it"}
	_, err := s.Open()
	want := "no test library (tried libabsent.so, " + broken + " [" + broken + ": file too short]): install it or set DL_TEST_NAME"
	if !errors.Is(err, ErrNotFound) || err.Error() != want {
		t.Errorf("got %v", err)
	}
	s.Names = []string{"libc.so.6"}
	t.Setenv("DL_TEST_NAME", "libabsent.so")
	if _, err := s.Open(); !errors.Is(err, ErrNotFound) {
		t.Errorf("a wrong override was passed over: %v", err)
	}
}
