package rtc

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// entry is one file of the cache, named DIR/ke/key-identity.kernel. It holds the magic line, the SHA-256 of the
// rest, a line of JSON with these fields, and the code.
type entry struct {
	Key      string
	Identity string // of the compiler
	Compiler string
	Path     string // of the compiler
	Stamp    string // of Path and the environment
	Names    map[string]string
	Log      string

	code []byte
	used time.Time
}

const (
	magic = "gstgpu kernel 1\n"
	// touchAfter is how old an entry's time of last use must be before it is updated, so that most starts write nothing.
	touchAfter = time.Hour
	// abandonedAfter is the age at which a temporary file's writer is taken to have died.
	abandonedAfter = time.Hour
	maxEntryBytes  = 1 << 28
)

// ourFile keeps trimming away from anything else that is in the folder.
var ourFile = regexp.MustCompile(`^[0-9a-f]{32}-[0-9a-f]{32}\.kernel(\.[0-9]+\.tmp)?$`)

func (e *entry) result() *Result {
	return &Result{Code: e.code, LoweredNames: e.Names, Log: e.Log, Compiler: e.Compiler}
}

func (e *entry) encode() ([]byte, error) {
	header, err := json.Marshal(e)
	body := slices.Concat(header, []byte{'\n'}, e.code)
	sum := sha256.Sum256(body)
	return slices.Concat([]byte(magic), sum[:], body), err
}

// decodeEntry gives nil for anything but a whole entry.
func decodeEntry(data []byte) *entry {
	data, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != [sha256.Size]byte(data) {
		return nil
	}
	header, code, _ := bytes.Cut(data[sha256.Size:], []byte{'\n'})
	e := &entry{code: code}
	if len(code) == 0 || json.Unmarshal(header, e) != nil {
		return nil
	}
	return e
}

func (e *entry) fileName() string { return e.Key + "-" + e.Identity + ".kernel" }

func (c *Cache) shard(key string) string { return filepath.Join(c.Dir, key[:2]) }

// read gives what each compiler made of the program, the most recently used first.
func (c *Cache) read(key string) []*entry {
	if c.Dir == "" {
		return nil
	}
	files, _ := os.ReadDir(c.shard(key))
	var entries []*entry
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), key) || !file.Type().IsRegular() {
			continue
		}
		// An entry under another's name is not what was asked for.
		if e := readEntry(filepath.Join(c.shard(key), file.Name())); e != nil && e.Key == key && e.fileName() == file.Name() {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return b.used.Compare(a.used) })
	return entries
}

func readEntry(path string) *entry {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !trusted(info) || info.Size() > maxEntryBytes {
		return nil
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil
	}
	e := decodeEntry(data)
	if e != nil {
		e.used = info.ModTime()
	}
	return e
}

// use notes that a stored entry is still wanted.
func (c *Cache) use(e *entry) *Result {
	if now := time.Now(); now.Sub(e.used) > touchAfter {
		_ = os.Chtimes(filepath.Join(c.shard(e.Key), e.fileName()), now, now)
	}
	return e.result()
}

func (c *Cache) modes() (dir, file fs.FileMode) {
	if c.Public {
		return 0o755, 0o644
	}
	return 0o700, 0o600
}

// Check creates Dir if need be, and says why programs cannot be stored there, if they cannot.
func (c *Cache) Check() error {
	if err := c.makeDir(c.Dir); err != nil {
		return err
	}
	probe, err := os.CreateTemp(c.Dir, "probe")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (c *Cache) makeDir(dir string) error {
	if dir == "" {
		return errors.New("it has no folder: set GST_GPU_CACHE_DIR, and GST_GPU_CACHE_SIZE to more than 0")
	}
	mode, _ := c.modes()
	if !exists(dir) {
		if err := os.MkdirAll(dir, mode); err != nil {
			return err
		}
		if err := os.Chmod(dir, mode); err != nil { // The umask must not shut out a public cache's readers.
			return err
		}
	}
	info, err := os.Stat(dir)
	if err == nil && !trusted(info) {
		return fmt.Errorf("other users can change %s, and a kernel is code: chmod go-w it, or set GST_GPU_CACHE_DIR", dir)
	}
	return err
}

// write renames a whole file into place, so that no reader sees part of one. It does not sync, as the checksum exposes a
// file that a crash has damaged.
func (c *Cache) write(e *entry) error {
	data, err := e.encode()
	if err != nil {
		return err
	}
	if c.Limit > 0 && int64(len(data)) > c.Limit {
		return fmt.Errorf("a kernel of %d bytes is over its limit: raise GST_GPU_CACHE_SIZE", len(data))
	}
	if err := c.makeDir(c.Dir); err != nil {
		return err
	}
	dir := c.shard(e.Key)
	if err := c.makeDir(dir); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, e.fileName()+".*.tmp")
	if err != nil {
		return err
	}
	_, mode := c.modes()
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(mode), file.Close()); err == nil {
		err = os.Rename(file.Name(), filepath.Join(dir, e.fileName()))
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	c.trim()
	return nil
}

// trim removes abandoned files, and the least recently used beyond the limit. Another process may be doing the
// same, so a file that has gone is no error.
func (c *Cache) trim() {
	if c.Limit <= 0 {
		return
	}
	type stored struct {
		path string
		fs.FileInfo
	}
	var files []stored
	paths, _ := fs.Glob(os.DirFS(c.Dir), "[0-9a-f][0-9a-f]/*")
	for _, path := range paths {
		path = filepath.Join(c.Dir, path)
		info, err := os.Lstat(path)
		switch {
		case err != nil || !ourFile.MatchString(info.Name()):
		case !strings.HasSuffix(path, ".tmp"):
			files = append(files, stored{path, info})
		case time.Since(info.ModTime()) > abandonedAfter:
			_ = os.Remove(path)
		}
	}
	slices.SortFunc(files, func(a, b stored) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += file.Size(); total > c.Limit {
			_ = os.Remove(file.path)
		}
	}
}
