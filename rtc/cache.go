package rtc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
)

// Cache keeps compiled programs in memory and on disk, by source, options, target and compiler.
// It is safe for concurrent use, also by several processes. Set its fields before the first use.
//
// A program on disk is used without loading its compiler for as long as that compiler's file, and the variables
// that led to it, are unchanged. It is also used when no compiler is installed at all.
type Cache struct {
	// Dir is the folder on disk. Empty means memory only.
	Dir string
	// Limit is the bytes that Dir may hold, beyond which the least recently used go. Zero means no limit.
	Limit int64
	// Public lets other users read what is written, as for a cache built into an image that runs as another user.
	Public bool

	mu      sync.Mutex
	entries map[string]*flight
	bytes   int
}

// flight is one compile, which all who want the same program wait for.
type flight struct {
	once   sync.Once
	result *Result
	err    error
	size   int // guarded by the cache; zero until the result is counted
}

const (
	defaultLimitMiB = 256
	memoryLimit     = 32 << 20
)

var defaultCache struct {
	sync.Mutex
	*Cache
}

// DefaultCache gives the cache that devices use. Its folder is GST_GPU_CACHE_DIR, or else gstgpu in the user's
// cache folder. GST_GPU_CACHE_SIZE is its limit in MiB, 256 by default; 0 turns the disk off.
func DefaultCache() (*Cache, error) {
	dir, limit := os.Getenv("GST_GPU_CACHE_DIR"), uint64(defaultLimitMiB)
	if base, err := os.UserCacheDir(); dir == "" && err == nil {
		dir = filepath.Join(base, "gstgpu")
	}
	if text := os.Getenv("GST_GPU_CACHE_SIZE"); text != "" {
		var err error
		if limit, err = strconv.ParseUint(text, 10, 32); err != nil {
			return nil, fmt.Errorf("GST_GPU_CACHE_SIZE is %q: set it to a number of MiB, or to 0 for no disk cache", text)
		}
	}
	if limit == 0 {
		dir = ""
	}
	defaultCache.Lock()
	defer defaultCache.Unlock()
	if c := defaultCache.Cache; c == nil || c.Dir != dir || c.Limit != int64(limit<<20) {
		defaultCache.Cache = &Cache{Dir: dir, Limit: int64(limit << 20)}
	}
	return defaultCache.Cache, nil
}

// Compile is the package's [Compile] through the cache. Callers that want the same program at once share one
// compile. A disk that cannot be read, trusted or written only costs time.
func (c *Cache) Compile(p Program, t Target, output Output) (*Result, error) {
	r, err := newRequest(p, t, output)
	if err != nil {
		return nil, err
	}
	if r.readsFiles() {
		return Compile(p, t, output)
	}
	key := r.key()
	c.mu.Lock()
	if c.entries == nil {
		c.entries = map[string]*flight{}
	}
	f := c.entries[key]
	if f == nil {
		f = &flight{}
		c.entries[key] = f
	}
	c.mu.Unlock()

	f.once.Do(func() {
		f.result, f.err = c.fetch(r, key)
		c.settle(key, f)
	})
	return f.result, f.err
}

// settle forgets a failure, so that a compiler installed later is found, and bounds the memory.
func (c *Cache) settle(key string, f *flight) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f.err != nil {
		delete(c.entries, key)
		return
	}
	size := len(f.result.Code) + len(f.result.Log) + len(key)
	for other, old := range c.entries {
		if c.bytes+size <= memoryLimit {
			break
		}
		if old.size > 0 {
			c.bytes -= old.size
			delete(c.entries, other)
		}
	}
	f.size = size
	c.bytes += size
}

func (c *Cache) fetch(r *request, key string) (*Result, error) {
	kind, stored := r.target.Kind(), c.read(key)
	for _, e := range stored {
		if e.Stamp != "" && e.Stamp == stamp(kind, e.Path) {
			return c.use(e), nil
		}
	}
	compiler, err := Load(kind)
	if err != nil {
		if len(stored) > 0 {
			return c.use(stored[0]), nil
		}
		return nil, fmt.Errorf("%w; or fill the cache with gstgpu precompile --target %s", err, r.target)
	}
	e, err := obtain(compiler, r, key, stored)
	if errors.Is(err, ErrTarget) && len(stored) > 0 {
		return c.use(stored[0]), nil // It was precompiled by a compiler that knows the target.
	}
	if err != nil {
		return nil, err
	}
	_ = c.write(e) // Even if it was there: with a fresh stamp, the next start need not load the compiler.
	return e.result(), nil
}

// obtain gives this compiler's entry, from those stored or by compiling, stamped for this installation.
func obtain(compiler *Compiler, r *request, key string, stored []*entry) (*entry, error) {
	identity := compiler.identity()
	e := &entry{Key: key, Identity: identity}
	if i := slices.IndexFunc(stored, func(e *entry) bool { return e.Identity == identity }); i >= 0 {
		e = stored[i]
	} else {
		result, err := compiler.compile(r)
		if err != nil {
			return nil, err
		}
		e.code, e.Names, e.Log, e.Compiler = result.Code, result.LoweredNames, result.Log, result.Compiler
	}
	e.Path, e.Stamp = compiler.path, stamp(compiler.kind, compiler.path)
	return e, nil
}

// Store makes sure that Dir holds the program as compiled by compiler. Unlike Compile, it reports a failure to write.
func (c *Cache) Store(compiler *Compiler, p Program, t Target, output Output) error {
	r, err := compiler.request(p, t, output)
	if err != nil {
		return err
	}
	if r.readsFiles() {
		return fmt.Errorf("cannot cache %s, which has include folders: give its headers in memory", r.name)
	}
	key := r.key()
	e, err := obtain(compiler, r, key, c.read(key))
	if err != nil {
		return err
	}
	if err := c.write(e); err != nil {
		return fmt.Errorf("cannot write to the kernel cache: %w", err)
	}
	return nil
}
