package rtc

import (
	"io/fs"
	"os"
	"syscall"
)

// trusted reports whether only this user or root can have written a file or folder.
func trusted(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && (stat.Uid == 0 || int(stat.Uid) == os.Geteuid()) && info.Mode().Perm()&0o022 == 0
}
