package dl

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Func is a C function whose arguments are all integers or pointers.
type Func struct {
	// Name is the symbol, for error messages.
	Name    string
	address uintptr
}

// Found reports whether the library had the function. Only then may it be called.
func (f Func) Found() bool { return f.address != 0 }

// FuncAt is the reverse of [Func.Address].
func FuncAt(address uintptr) Func { return Func{address: address} }

// Address gives the function's entry point.
func (f Func) Address() uintptr { return f.address }

// File gives the path that the library which holds the function was loaded from.
func (f Func) File() string { return fileOf(f.address) }

// Call calls the function. A Go pointer converted as uintptr(unsafe.Pointer(p)) in the argument list itself
// moves to the heap and stays alive for the call. Cut the result to the C type: int32(f.Call()) for an int.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) uintptr {
	r, _, _ := purego.SyscallN(f.address, args...)
	return r
}

type frame [12]uintptr

var frames = sync.Pool{New: func() any { return new(frame) }}

// Fast is Call with no allocation, for up to 12 arguments. Unlike Call, it does not protect Go pointers among the
// arguments: they must point into the heap, and the caller must keep them alive.
func (f Func) Fast(args ...uintptr) uintptr {
	p, _ := frames.Get().(*frame)
	r, _, _ := purego.SyscallN(f.address, p[:copy(p[:], args)]...)
	frames.Put(p)
	return r
}

// CString gives s with a terminating zero.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// Pointer turns the address of memory that Go does not manage into a pointer.
func Pointer(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

// Bytes views memory that Go does not manage.
func Bytes(address uintptr, size int) []byte { return unsafe.Slice((*byte)(Pointer(address)), size) }

// Address gives the address of b's first byte. The caller keeps b alive, and b is not on a stack.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// GoString copies a C string. A null pointer gives "".
func GoString(address uintptr) string {
	if address == 0 {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(Pointer(address), n)) != 0 {
		n++
	}
	return string(Bytes(address, n))
}

// Escape returns b, and makes the compiler put it on the heap, where its [Address] does not change.
func Escape(b []byte) []byte {
	if sink.never {
		sink.bytes = b
	}
	return b
}

var sink struct {
	never bool
	bytes []byte
}
