package rtc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/dl"
)

type nvrtc struct {
	library
	version, archCount, archList dl.Func
	ptx, cubin, ltoir            getter

	name, path, toolkit string
	archs               []int32 // ascending
}

func nvrtcOptions(fastMath bool, output Output) []string {
	options := []string{"--device-as-default-execution-space"} // There is no host code for an unmarked name to belong to.
	if fastMath {
		options = append(options, "--use_fast_math", "--ftz=false") // Kernels use denormals to turn bytes to floats.
	}
	if output == Bitcode {
		options = append(options, "-dlto", "--relocatable-device-code=true")
	}
	return options
}

func openNVRTC(toolkit string) (*Compiler, error) {
	n, err := bindNVRTC(toolkit)
	if err != nil {
		return nil, err
	}
	return n.compiler(), nil
}

func bindNVRTC(toolkit string) (*nvrtc, error) {
	lib, err := find(nvrtcPlaces.search(toolkit))
	if err != nil {
		return nil, err
	}
	n := &nvrtc{
		toolkit: toolkit,
		ptx:     lookupGetter(lib, "nvrtcGetPTX"), cubin: lookupGetter(lib, "nvrtcGetCUBIN"), ltoir: lookupGetter(lib, "nvrtcGetLTOIR"),
	}
	symbols := n.symbols("nvrtc")
	symbols["nvrtcVersion"] = &n.version
	symbols["nvrtcGetNumSupportedArchs"] = &n.archCount
	symbols["nvrtcGetSupportedArchs"] = &n.archList
	if err := lib.Bind(symbols); err != nil {
		return nil, err
	}
	var major, minor, count int32
	err = errors.Join(
		n.check(n.version, n.version.Call(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))),
		n.check(n.archCount, n.archCount.Call(uintptr(unsafe.Pointer(&count)))))
	if err != nil {
		return nil, err
	}
	n.archs = make([]int32, count)
	if err := n.check(n.archList, n.archList.Call(uintptr(unsafe.Pointer(unsafe.SliceData(n.archs))))); err != nil {
		return nil, err
	}
	slices.Sort(n.archs)
	n.name, n.path = fmt.Sprintf("NVRTC %d.%d", major, minor), n.create.File()

	// NVRTC loads its builtins library by name, which fails for a toolkit that is not on the loader's path. So that library
	// is loaded here by its full path. If this fails too, the first compile says so.
	for _, name := range []string{"libnvrtc-builtins.so.%d.%d", "nvrtc-builtins64_%d%d.dll"} {
		_, _ = dl.Open(filepath.Join(filepath.Dir(n.path), fmt.Sprintf(name, major, minor)))
	}
	n.setFlowCallback, n.exit = lib.Lookup("nvrtcSetFlowCallback"), guardExit(n.create)
	return n, nil
}

func (n *nvrtc) compiler() *Compiler {
	return &Compiler{kind: NVRTC, name: n.name, path: n.path, targets: n.targets(), run: n.compile}
}

func (n *nvrtc) targets() []Target {
	targets := make([]Target, len(n.archs))
	for i, arch := range n.archs {
		targets[i] = Target(fmt.Sprintf("sm_%d", arch))
	}
	return targets
}

func (n *nvrtc) compile(ctx context.Context, r *request) (*Result, error) {
	defer keepSignals(n.path)()
	match := nvidiaTarget.FindStringSubmatch(string(r.target))
	number, _ := strconv.Atoi(match[1])
	i, known := slices.BinarySearch(n.archs, int32(number))
	unknown := func(cure string) error {
		return fmt.Errorf("%w: %s has no %s, only %v: %s", ErrTarget, n.name, r.target, n.targets(), cure)
	}
	virtual := "compute_" + match[1] + match[2]
	switch {
	case !known && i == 0:
		return nil, unknown("install an older NVRTC and name it in GST_GPU_NVRTC_LIBNAME")
	case !known && r.output == Bitcode:
		return nil, unknown("install a newer NVRTC")
	case !known:
		virtual = fmt.Sprintf("compute_%d", n.archs[i-1]) // PTX runs on every later GPU.
	case r.output == Bitcode:
		return n.run(r, "--gpu-architecture="+virtual, n.ltoir)
	case r.output == Native && n.cubin.found():
		result, err := n.run(r, "--gpu-architecture="+string(r.target), n.cubin)
		if err != nil || len(result.Code) > 0 {
			return result, err
		}
	}

	ptxas := ""
	if r.output == Native {
		if ptxas = n.findPTXAS(); ptxas == "" {
			return nil, fmt.Errorf("%w: %s gives only PTX for %s, and there is no ptxas to make a CUBIN: "+
				"install a newer NVRTC or cuda-nvcc-tools, or ask for PTX", ErrTarget, n.name, r.target)
		}
	}
	result, err := n.run(r, "--gpu-architecture="+virtual, n.ptx)
	if err != nil {
		return nil, err
	}
	result.Code = bytes.TrimRight(result.Code, "\x00")
	if !known {
		result.Log += fmt.Sprintf("note: %s has no %s, so it made PTX for %s\n", n.name, r.target, virtual)
	}
	if r.output == Native {
		if result.Code, err = assemble(ctx, ptxas, result.Code, r.target); err != nil {
			return nil, unknown(fmt.Sprintf("check the name, or install a newer NVRTC (%v)", err))
		}
	}
	return result, nil
}

// findPTXAS looks in the toolkit that was asked for, beside NVRTC, in the usual toolkits and on PATH.
func (n *nvrtc) findPTXAS() string {
	toolkits := []string{n.toolkit}
	if n.toolkit == "" {
		lib := filepath.Dir(n.path)
		toolkits = append([]string{filepath.Join(lib, ".."), filepath.Join(lib, "../../..")}, nvrtcPlaces.toolkits()...)
	}
	for _, dir := range toolkits {
		if path, err := exec.LookPath(filepath.Join(dir, "bin", "ptxas")); err == nil {
			return path
		}
	}
	if path, err := exec.LookPath("ptxas"); err == nil {
		return path
	}
	return ""
}

func assemble(ctx context.Context, ptxas string, ptx []byte, t Target) ([]byte, error) {
	cubin, log, err := runTool(ctx, ptxas, []string{"--gpu-name", string(t), "-o", toolOutput, "in.ptx"},
		map[string]string{"in.ptx": string(ptx)})
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", ptxas, err, strings.TrimSpace(log))
	}
	return cubin, nil
}
