package rtc

import (
	"io/fs"
	"os"
	"syscall"
	"testing"
	"testing/fstest"
)

func TestWhoIsTrusted(t *testing.T) {
	me := uint32(os.Geteuid())
	for _, c := range []struct {
		uid, gid uint32
		mode     fs.FileMode
		want     bool
	}{
		{me, 100, 0o644, true}, {0, 0, 0o644, true}, {me + 1, me + 1, 0o600, false},
		{me, me, 0o646, false}, {me, me + 1, 0o664, false}, {0, 0, 0o664, false},
		{me, me, 0o664, me >= firstPersonID},
	} {
		info, err := fstest.MapFS{"f": {Mode: c.mode, Sys: &syscall.Stat_t{Uid: c.uid, Gid: c.gid}}}.Stat("f")
		if err != nil || trusted(info) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
