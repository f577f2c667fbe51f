package rtc

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/dl"
)

const amdTriple = "amdgcn-amd-amdhsa--"

// hiprtc checks each target with comgr, the library that hipRTC compiles with, because hipRTC ends the process on
// one that it does not know.
type hiprtc struct {
	library
	code, bitcode                                  getter
	isaCount, isaName, newAction, setISA, freeInfo dl.Func

	name    string
	targets []Target
}

func hiprtcOptions(fastMath bool, output Output) []string {
	options := []string{"-O3"}
	if fastMath {
		options = append(options, "-ffast-math", "-fno-gpu-flush-denormals-to-zero")
	}
	if output == Bitcode {
		options = append(options, "-fgpu-rdc")
	}
	return options
}

func openHIPRTC(toolkit string) (*Compiler, error) {
	lib, err := find(hiprtcPlaces.search(toolkit))
	if err != nil {
		return nil, err
	}
	h := &hiprtc{code: lookupGetter(lib, "hiprtcGetCode"), bitcode: lookupGetter(lib, "hiprtcGetBitcode")}
	if err := lib.Bind(h.symbols("hiprtc")); err != nil {
		return nil, err
	}
	path := h.create.File()
	// hiprtcVersion gives the same number in every release, so the library's file name serves as the version.
	h.name = "hipRTC (" + realName(path) + ")"
	comgr, err := h.bindComgr(lib, filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	// Distributions build comgr with LLVM and Clang as libraries of their own.
	h.exit = guardExit(h.create, h.isaCount, comgr.Lookup("LLVMContextCreate"), comgr.Lookup("_ZN5clang19getClangFullVersionB5cxx11Ev"))
	var count uintptr
	h.isaCount.Call(uintptr(unsafe.Pointer(&count)))
	for i := range count {
		var name uintptr
		h.isaName.Call(i, uintptr(unsafe.Pointer(&name)))
		if t := Target(strings.TrimPrefix(dl.GoString(name), amdTriple)); amdTarget.MatchString(string(t)) {
			h.targets = append(h.targets, t)
		}
	}
	return &Compiler{kind: HIPRTC, name: h.name, path: path, targets: h.targets, run: h.compile}, nil
}

// bindComgr finds comgr among hipRTC's dependencies or, where hipRTC loads it later, in the same folder.
func (h *hiprtc) bindComgr(lib *dl.Library, dir string) (*dl.Library, error) {
	symbols := dl.Symbols{
		"amd_comgr_get_isa_count":            &h.isaCount,
		"amd_comgr_get_isa_name":             &h.isaName,
		"amd_comgr_create_action_info":       &h.newAction,
		"amd_comgr_action_info_set_isa_name": &h.setISA,
		"amd_comgr_destroy_action_info":      &h.freeInfo,
	}
	if lib.Bind(symbols) == nil {
		return lib, nil
	}
	names := []string{"libamd_comgr.so.3", "libamd_comgr.so.2"}
	if runtime.GOOS == "windows" {
		names = []string{strings.Replace(filepath.Base(lib.Name), "hiprtc", "amd_comgr", 1), "amd_comgr_3.dll", "amd_comgr_2.dll"}
	}
	search := dl.Search{What: "comgr", Cure: "install ROCm's comgr beside hipRTC"}
	for _, name := range names {
		search.Names = append(search.Names, filepath.Join(dir, name))
	}
	search.Names = append(search.Names, names...)
	comgr, err := find(search)
	if err != nil {
		return nil, err
	}
	return comgr, comgr.Bind(symbols)
}

// knows checks the processor and its features.
func (h *hiprtc) knows(t Target) bool {
	processor, _, _ := strings.Cut(string(t), ":")
	var action uintptr
	if !slices.Contains(h.targets, Target(processor)) || int32(h.newAction.Call(uintptr(unsafe.Pointer(&action)))) != 0 {
		return false
	}
	defer h.freeInfo.Call(action)
	return int32(h.setISA.Call(action, uintptr(unsafe.Pointer(dl.CString(amdTriple+string(t)))))) == 0
}

func (h *hiprtc) compile(_ context.Context, r *request) (*Result, error) {
	if !h.knows(r.target) {
		return nil, fmt.Errorf("%w: %s has no %s, only %v: check the name and its features, or install a newer ROCm",
			ErrTarget, h.name, r.target, h.targets)
	}
	code := h.code
	if r.output == Bitcode {
		code = h.bitcode
	}
	return h.run(r, "--offload-arch="+string(r.target), code)
}

// realName gives the name of the file that path leads to, which often holds a version.
func realName(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return filepath.Base(path)
}
