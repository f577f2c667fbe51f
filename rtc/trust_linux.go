package rtc

import (
	"io/fs"
	"os"
	"syscall"
)

const firstPersonID = 1000

// trusted reports whether only this user or root can have written a file or folder.
func trusted(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || stat.Uid != 0 && int(stat.Uid) != os.Geteuid() {
		return false
	}
	others := fs.FileMode(0o022)
	// Many distributions give each person a group of their own, and a umask that lets it write.
	if stat.Uid >= firstPersonID && stat.Gid == stat.Uid {
		others = 0o002
	}
	return info.Mode()&others == 0
}
