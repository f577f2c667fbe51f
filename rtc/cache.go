package rtc

import (
	"cmp"
	"context"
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
	done   chan struct{} // closed once result and err are set
	result *Result
	err    error
	cancel context.CancelFunc

	// These are guarded by the cache.
	waiters int
	size    int // zero until the result is counted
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
	return c.CompileContext(context.Background(), p, t, output)
}

// CompileContext is Compile that returns at once, with the context's error, when ctx ends. The host's compiler is
// then killed, unless another caller waits for the same program. NVRTC and hipRTC finish into the cache.
func (c *Cache) CompileContext(ctx context.Context, p Program, t Target, output Output) (*Result, error) {
	r, err := newRequest(p, t, output)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	key := r.key()
	f := c.join(r, key)
	select {
	case <-f.done:
		return f.result, f.err
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if f.waiters--; f.waiters == 0 && f.size == 0 && r.target == Host {
		f.cancel()
		c.forget(key, f)
	}
	return nil, ctx.Err()
}

// Holds reports whether Compile would give the program without compiling it. It does not wait for a compile that
// is running. What it finds on disk it keeps in memory.
func (c *Cache) Holds(p Program, t Target, output Output) bool {
	r, err := newRequest(p, t, output)
	if err != nil || r.readsFiles() {
		return false
	}
	key := r.key()
	c.mu.Lock()
	f := c.entries[key]
	settled := f != nil && f.size > 0
	c.mu.Unlock()
	if settled {
		return true
	}
	result := c.find(r, c.read(key))
	if result == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == nil {
		f = &flight{done: make(chan struct{}), result: result}
		c.add(key, f)
		c.settle(key, f)
	}
	return true
}

// join counts one more waiter for a program, and starts to fetch it if it is the first.
func (c *Cache) join(r *request, key string) *flight {
	c.mu.Lock()
	defer c.mu.Unlock()
	if f := c.entries[key]; f != nil {
		f.waiters++
		return f
	}
	ctx, cancel := context.WithCancel(context.Background())
	f := &flight{done: make(chan struct{}), cancel: cancel, waiters: 1}
	if !r.readsFiles() {
		c.add(key, f)
	}
	go func() {
		defer cancel()
		f.result, f.err = c.fetch(ctx, r, key)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.settle(key, f)
	}()
	return f
}

func (c *Cache) add(key string, f *flight) {
	if c.entries == nil {
		c.entries = map[string]*flight{}
	}
	c.entries[key] = f
}

func (c *Cache) forget(key string, f *flight) {
	if c.entries[key] == f {
		delete(c.entries, key)
	}
}

// settle ends a flight, with the cache locked. A failure is forgotten, so that a compiler installed later is found. A
// result is kept, and others are evicted if the memory limit needs it.
func (c *Cache) settle(key string, f *flight) {
	close(f.done)
	if f.err != nil || c.entries[key] != f {
		c.forget(key, f)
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

// find gives the stored code that can be used with no compile, or nil.
func (c *Cache) find(r *request, stored []*entry) *Result {
	if len(stored) == 0 {
		return nil
	}
	kind := r.target.Kind()
	for _, e := range stored {
		if e.Stamp != "" && e.Stamp == stamp(kind, e.Path) {
			return c.use(e)
		}
	}
	compiler, err := Load(kind)
	if err != nil {
		return c.use(stored[0])
	}
	e := madeBy(compiler, stored)
	if e == nil {
		return nil
	}
	_ = c.write(e) // With a fresh stamp, the next start need not load the compiler.
	return e.result()
}

func (c *Cache) fetch(ctx context.Context, r *request, key string) (*Result, error) {
	var stored []*entry
	if !r.readsFiles() {
		stored = c.read(key)
	}
	if result := c.find(r, stored); result != nil {
		return result, nil
	}
	compiler, err := Load(r.target.Kind())
	switch {
	case r.readsFiles() && err != nil:
		return nil, err
	case r.readsFiles():
		return compiler.compile(ctx, r)
	case err != nil:
		return nil, fmt.Errorf("%w; or fill the cache with gstgpu precompile --target %s", err, r.target)
	}
	e, err := newEntry(ctx, compiler, r, key)
	if errors.Is(err, ErrTarget) && len(stored) > 0 {
		return c.use(stored[0]), nil // It was precompiled by a compiler that knows the target.
	}
	if err != nil {
		return nil, err
	}
	_ = c.write(e)
	return e.result(), nil
}

// madeBy gives the stored entry of this build of a compiler, stamped for this installation, or nil.
func madeBy(compiler *Compiler, stored []*entry) *entry {
	identity := compiler.identity()
	i := slices.IndexFunc(stored, func(e *entry) bool { return e.Identity == identity })
	if i < 0 {
		return nil
	}
	stored[i].Path, stored[i].Stamp = compiler.path, stamp(compiler.kind, compiler.path)
	return stored[i]
}

func newEntry(ctx context.Context, compiler *Compiler, r *request, key string) (*entry, error) {
	result, err := compiler.compile(ctx, r)
	if err != nil {
		return nil, err
	}
	return &entry{
		Key: key, Identity: compiler.identity(), Path: compiler.path, Stamp: stamp(compiler.kind, compiler.path),
		code: result.Code, Names: result.LoweredNames, Log: result.Log, Compiler: result.Compiler,
	}, nil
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
	e := madeBy(compiler, c.read(key))
	if e == nil {
		if e, err = newEntry(context.Background(), compiler, r, key); err != nil {
			return err
		}
	}
	if err := c.write(e); err != nil {
		return fmt.Errorf("cannot write to the kernel cache: %w", err)
	}
	return nil
}
