package rtc

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/dl"
)

// version is that of a vendor's runtime. The zero value is unknown.
type version struct{ major, minor int }

func (v version) after(w version) bool {
	return v.major > w.major || v.major == w.major && v.minor > w.minor
}

// places says where a compiler's library may be.
type places struct {
	what, cure string
	overrides  []string
	// sonames are the names on Linux, newest first.
	sonames []string
	// dll gives the name on Windows for a version of the runtime, and releases the versions to try, newest first.
	dll      func(version) string
	releases []version
	// runtimes are the DLLs whose function versionCall gives a number that decode reads.
	runtimes    []string
	versionCall string
	decode      func(int) version
	// roots are variables that name a toolkit, and folders are patterns for the usual ones.
	roots, folders []string
}

var nvrtcPlaces = places{
	what: "NVRTC", cure: "install cuda-nvrtc",
	overrides: []string{"GST_GPU_NVRTC_LIBNAME", "GST_HIP_NVRTC_LIBNAME"},
	sonames:   []string{"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"},
	dll: func(v version) string {
		switch { // From 11.2 on, the name changes only with the major version.
		case v.major >= 12:
			v.minor = 0
		case v.major == 11:
			v.minor = min(v.minor, 2)
		}
		return fmt.Sprintf("nvrtc64_%d%d_0.dll", v.major, v.minor)
	},
	releases: []version{{13, 0}, {12, 0}, {11, 2}},
	runtimes: []string{"nvcuda.dll"}, versionCall: "cuDriverGetVersion",
	decode:  func(n int) version { return version{n / 1000, n % 1000 / 10} },
	roots:   []string{"CUDA_PATH", "CUDA_HOME"},
	folders: []string{"/usr/local/cuda", "/opt/cuda", "/usr/local/cuda-*", `C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v*`},
}

var hiprtcPlaces = places{
	what: "hipRTC", cure: "install ROCm's hip-runtime-amd",
	overrides: []string{"GST_GPU_HIPRTC_LIBNAME", "GST_HIP_HIPRTC_LIBNAME"},
	sonames:   []string{"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so"},
	dll:       func(v version) string { return fmt.Sprintf("hiprtc%02d%02d.dll", v.major, v.minor) },
	releases:  []version{{7, 2}, {7, 1}, {7, 0}, {6, 4}, {6, 3}, {6, 2}, {6, 1}, {6, 0}},
	runtimes:  []string{"amdhip64_7.dll", "amdhip64_6.dll"}, versionCall: "hipRuntimeGetVersion",
	decode:  func(n int) version { return version{n / 10000000, n / 100000 % 100} },
	roots:   []string{"ROCM_PATH", "HIP_PATH"},
	folders: []string{"/opt/rocm", "/opt/rocm-*", `C:\Program Files\AMD\ROCm\*`},
}

// dlls gives the names of the compiler's DLL: first the one that matches the installed runtime, and then those of older
// releases. If the runtime's version is unknown, it gives those of all releases.
func (p *places) dlls(installed version) []string {
	var names []string
	if installed != (version{}) {
		names = append(names, p.dll(installed))
	}
	for _, v := range p.releases {
		if installed == (version{}) || installed.after(v) {
			names = append(names, p.dll(v))
		}
	}
	return slices.Compact(names)
}

func (p *places) runtimeVersion() version {
	lib, err := dl.Search{Names: p.runtimes}.Open()
	if err != nil {
		return version{}
	}
	var n int32
	if f := lib.Lookup(p.versionCall); f.Found() {
		f.Call(uintptr(unsafe.Pointer(&n)))
	}
	return p.decode(int(n))
}

// toolkits lists the folders that the environment names, then the usual ones that exist, newest first.
func (p *places) toolkits() []string {
	var dirs []string
	for _, variable := range p.roots {
		if dir := os.Getenv(variable); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	for _, pattern := range p.folders {
		found, _ := filepath.Glob(pattern)
		slices.Reverse(found)
		dirs = append(dirs, found...)
	}
	return dirs
}

// search covers one toolkit or, given "", the overrides, the loader's path and every toolkit.
func (p *places) search(toolkit string) dl.Search {
	names, subfolders := p.sonames, []string{"lib64", "lib"}
	if runtime.GOOS == "windows" {
		names, subfolders = p.dlls(p.runtimeVersion()), []string{`bin\x64`, "bin"}
	}
	s := dl.Search{What: p.what, Cure: "name a toolkit that has it"}
	toolkits := []string{toolkit}
	if toolkit == "" {
		s.Cure, s.Overrides, s.Names = p.cure, p.overrides, slices.Clone(names)
		toolkits = p.toolkits()
	}
	for _, dir := range toolkits {
		before := len(s.Names)
		for _, name := range names {
			for _, subfolder := range subfolders {
				if path := filepath.Join(dir, subfolder, name); exists(path) {
					s.Names = append(s.Names, path)
				}
			}
		}
		if len(s.Names) == before { // Nothing is there. One path is listed anyway, so that the error shows the folder.
			s.Names = append(s.Names, filepath.Join(dir, subfolders[0], names[0]))
		}
	}
	return s
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
