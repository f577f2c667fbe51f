package rtc_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/gstgpu/gstgpu/rtc"
)

func ExampleCompile() {
	result, err := rtc.Compile(rtc.Program{
		Name:            "scale.cu",
		Source:          "template <class T> __global__ void scale(T *p) { p[threadIdx.x] *= GAIN; }",
		Defines:         map[string]string{"GAIN": "2"},
		NameExpressions: []string{"scale<float>"},
	}, "sm_90", rtc.Native)
	if refused, ok := errors.AsType[*rtc.CompileError](err); ok {
		log.Fatal(refused.Log)
	} else if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(result.Code), "bytes of CUBIN, with", result.LoweredNames["scale<float>"])
}

func ExampleLoad() {
	compiler, err := rtc.Load(rtc.Any)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(compiler.Name(), "compiles for", compiler.Targets())
}

func ExampleLoadFrom() {
	compiler, err := rtc.LoadFrom(rtc.NVRTC, "/usr/local/cuda-12.9")
	if err != nil {
		log.Fatal(err)
	}
	result, err := compiler.Compile(rtc.Program{Source: "__global__ void idle() {}"}, "sm_61", rtc.PTX)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Code)
}

func ExampleParseTarget() {
	for _, text := range []string{"--gpu-architecture=compute_90", "--offload-arch=gfx942"} {
		target, _ := rtc.ParseTarget(text)
		fmt.Println(target, target.Kind())
	}
	// Output:
	// sm_90 NVRTC
	// gfx942 hipRTC
}

func ExampleDefaultCache() {
	cache, err := rtc.DefaultCache()
	if err != nil {
		log.Fatal(err)
	}
	// Only the first run of this program loads hipRTC.
	result, err := cache.Compile(rtc.Program{Source: "__global__ void idle() {}"}, "gfx942", rtc.Native)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(result.Code), "bytes from", result.Compiler)
}
