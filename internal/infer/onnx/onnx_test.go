package onnx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/amdtest"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/fakecuda"
	"github.com/gstgpu/gstgpu/test/onnxtest"
)

// compile compiles C that includes ONNX Runtime's header.
func compile(t *testing.T, source string) []byte {
	t.Helper()
	devtest.NeedsToolchain(t)
	result, err := rtc.Compile(rtc.Program{
		Source: source, IncludeDirs: []string{filepath.Join(onnxtest.Prefix(), "include/onnxruntime/core/session")},
		Options: []string{"-O0", "-Werror=incompatible-pointer-types", "-ldl"},
	}, rtc.Host, rtc.Native)
	devtest.Check(t, err)
	return result.Code
}

func TestNumbersAreThoseOfTheHeader(t *testing.T) {
	t.Parallel()
	facts := map[string]int{"ORT_LOGGING_LEVEL_FATAL": logFatalOnly, "OrtDeviceAllocator": deviceAllocator, "OrtMemTypeDefault": defaultMemory}
	for name, place := range places {
		facts["__builtin_offsetof(OrtApi, "+name+") / sizeof(void *)"] = place
	}
	for name, number := range map[string]model.Type{
		"FLOAT": model.Float32, "UINT8": model.Uint8, "INT8": model.Int8, "UINT16": model.Uint16, "INT16": model.Int16,
		"INT32": model.Int32, "INT64": model.Int64, "BOOL": model.Bool, "FLOAT16": model.Float16, "DOUBLE": model.Float64,
		"UINT32": model.Uint32, "UINT64": model.Uint64, "BFLOAT16": model.BFloat16,
	} {
		facts["ONNX_TENSOR_ELEMENT_DATA_TYPE_"+name] = int(number)
	}
	source := "#include <onnxruntime_c_api.h>\n"
	for expression, value := range facts {
		source += fmt.Sprintf("_Static_assert(%s == %d, %[1]q);\n", expression, value)
	}
	compile(t, source)
}

// useStandIn has this process load testdata/providers.c as ONNX Runtime, and gives the way to read its log.
func useStandIn(t *testing.T) (takeLog func() string) {
	source, err := os.ReadFile("testdata/providers.c")
	devtest.Check(t, err)
	path := filepath.Join(t.TempDir(), "libonnxruntime.so")
	devtest.Check(t, os.WriteFile(path, compile(t, string(source)), 0o600))
	t.Setenv("STANDIN_REAL", os.Getenv(onnxtest.Variable))
	t.Setenv(onnxtest.Variable, path)
	library, err := dl.Open(path)
	devtest.Check(t, err)
	return func() string { return dl.GoString(library.Lookup("standin_take_log").Call()) }
}

// tried is what one run of a model on a device showed.
type tried struct {
	*Session
	input   device.Pointer
	stream  device.StreamHandle
	outputs []model.Tensor
}

func try(t *testing.T, vendor device.Vendor, id int, p Provider) (r tried, err error) {
	t.Helper()
	d, err := device.Open(vendor, id)
	devtest.Check(t, err)
	stream, err := d.NewStream()
	devtest.Check(t, err)
	input := model.Tensor{Type: model.Float32, Dims: []int{2, 3, 4, 4}}
	memory, err := d.Alloc(input.Bytes())
	devtest.Check(t, err)
	defer func() { devtest.Check(t, errors.Join(memory.Free(), stream.Close(), d.Close())) }()
	r.input, r.stream, input.Data = memory.Pointer(), stream.Handle(), memory.Pointer()
	if r.Session, err = Load(onnxtest.Means(t, model.Float32, model.Free, 3, 4, 4), p, stream); err != nil {
		return r, err
	}
	r.outputs, err = r.Run(input, 2)
	return r, errors.Join(err, r.Close())
}

// wantOnDevice requires a run to have made these calls, with no copy of its input or its output.
func (r tried) wantOnDevice(t *testing.T, log, calls string) {
	t.Helper()
	if want := strings.NewReplacer("STREAM", fmt.Sprintf("%#x", r.stream), "INPUT", fmt.Sprintf("%#x", r.input)).Replace(calls); log != want {
		t.Errorf("ONNX Runtime was asked for\n%s\nwant\n%s", log, want)
	}
	if len(r.outputs) != 1 || r.outputs[0].Data == 0 || r.outputs[0].Host != nil || !slices.Equal(r.outputs[0].Dims, []int{2, 3}) || r.PassedOver != nil {
		t.Errorf("the outputs are %#v, and a provider was passed over for %v", r.outputs, r.PassedOver)
	}
}

func TestNVIDIAProvidersGetTheStreamAndTheMemory(t *testing.T) {
	fakecuda.Run(t, func(t *testing.T, _ *fakecuda.Driver) {
		takeLog := useStandIn(t)
		const cuda, tensorRT, memory = "CUDA on device 1 and stream STREAM; ", "TensorRT on device 1 and stream STREAM; ", "memory Cuda of GPU 1; input at INPUT"
		for p, calls := range map[Provider]string{Auto: cuda + memory, CUDA: cuda + memory, TensorRT: tensorRT + cuda + memory} {
			r, err := try(t, device.NVIDIA, 1, p)
			devtest.Check(t, err)
			r.wantOnDevice(t, takeLog(), calls)
		}
		for p, vendor := range map[Provider]device.Vendor{MIGraphX: device.NVIDIA, CUDA: device.CPU} {
			if _, err := try(t, vendor, 0, p); err == nil || !strings.Contains(err.Error(), "is reached through") {
				t.Errorf("%v on %v gave %v", p, vendor, err)
			}
		}

		t.Setenv("STANDIN_LACKS_CUDA", "1")
		t.Setenv("STANDIN_LACKS_TensorRT", "1")
		if _, err := try(t, device.NVIDIA, 0, CUDA); err == nil || !strings.Contains(err.Error(), "library of CUDA") {
			t.Errorf("a named provider that cannot load gave %v", err)
		}
		r, err := try(t, device.NVIDIA, 0, Auto)
		devtest.Check(t, err)
		if r.Provider != CPU || r.PassedOver == nil || !strings.Contains(r.PassedOver.Error(), "library of CUDA") || r.outputs[0].Host == nil {
			t.Errorf("auto took %v because of %v", r.Provider, r.PassedOver)
		}
	})
}

func TestMIGraphXGetsTheMemory(t *testing.T) {
	amdtest.Run(t, amdtest.HIP, func(t *testing.T, _ *amdtest.StandIn) {
		takeLog := useStandIn(t)
		r, err := try(t, device.AMD, 0, Auto)
		devtest.Check(t, err)
		r.wantOnDevice(t, takeLog(), "MIGraphX on device 0; memory Hip of GPU 0; input at INPUT; wait for the outputs")
	})
}

func TestLibraryThatIsMissingOrOld(t *testing.T) {
	t.Setenv("STANDIN_VERSION", "1.15.1")
	useStandIn(t)
	if _, err := open(); err == nil || !strings.Contains(err.Error(), "1.15.1: install ONNX Runtime 1.16") {
		t.Errorf("an old library gave %v", err)
	}
	t.Setenv(onnxtest.Variable, "/absent/libonnxruntime.so")
	if _, err := open(); !errors.Is(err, dl.ErrNotFound) || !strings.Contains(err.Error(), onnxtest.Variable) {
		t.Errorf("a missing library gave %v", err)
	}
}
