package dl

import (
	"debug/elf"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Libc looks a function up among the libraries that the process has already loaded, such as its C library.
func Libc(name string) Func { return Func{Name: name, address: lookup(purego.RTLD_DEFAULT, name)} }

// KeepLaterStatics stops the library that holds f from registering any more destructors to run at exit. C++ registers the
// destructor of a function's static variable when the function first runs, and exit calls the latest registration first.
// Without this, no exit handler of ours could be sure to run before all of the library's destructors. The library must stay
// loaded.
//
// It points the library's own entry for __cxa_atexit at a function that reads no argument and returns 0, for success.
func (f Func) KeepLaterStatics() error {
	path, base := locate(f.address)
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	offset, err := importSlot(file, "__cxa_atexit")
	harmless := Libc("sched_yield")
	if err != nil || !harmless.Found() {
		return err
	}
	slot, pageSize := base+uintptr(offset), uintptr(os.Getpagesize())
	page := Bytes(slot&^(pageSize-1), int(pageSize))
	// The loader has made the whole pages of the RELRO segment read-only. If the slot is in one, that must be restored.
	readOnly := slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool {
		return p.Type == elf.PT_GNU_RELRO && offset >= p.Vaddr && offset < (p.Vaddr+p.Memsz)&^uint64(pageSize-1)
	})
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return os.NewSyscallError("mprotect", err)
	}
	atomic.StoreUintptr((*uintptr)(Pointer(slot)), harmless.address)
	if readOnly {
		return os.NewSyscallError("mprotect", unix.Mprotect(page, unix.PROT_READ))
	}
	return nil
}

// importSlot gives the place, from the library's base, where the loader writes the address of an imported function.
func importSlot(file *elf.File, name string) (uint64, error) {
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return 0, err
	}
	symbol := 1 + slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name }) // The list leaves out symbol 0.
	for _, table := range []string{".rela.plt", ".rela.dyn"} {
		section := file.Section(table)
		if section == nil || symbol == 0 || file.Class != elf.ELFCLASS64 {
			continue
		}
		data, err := section.Data()
		if err != nil {
			return 0, err
		}
		const size = 24 // of a relocation: the place, the symbol and kind, and an addend
		for ; len(data) >= size; data = data[size:] {
			if int(elf.R_SYM64(file.ByteOrder.Uint64(data[8:]))) == symbol {
				return file.ByteOrder.Uint64(data), nil
			}
		}
	}
	return 0, fmt.Errorf("the library does not import %s", name)
}
