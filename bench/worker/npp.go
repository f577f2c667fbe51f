package worker

// #include "npp.h"
import "C"

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/ebitengine/purego"

	"github.com/gstgpu/gstgpu/device"
)

// NPP's filters.
const (
	NPPLinear        = 2
	NPPSuperSampling = 8
	NPPLanczos       = 16
)

// npp works on RGBA on the primary context, which CUDA's runtime shares with our device.
type npp struct {
	Resize
	work              C.NppWork
	stream            *device.Stream
	src, dst, weights *device.Buffer
	result            *device.HostBuffer
}

func openNPP(r Resize) (subject, error) {
	size := func(f Frame) C.NppSize { return C.NppSize{C.int(f.Width), C.int(f.Height)} }
	work := C.NppWork{in: size(r.In), out: size(r.Out), distinct: Distinct, filter: C.int(r.Filter)}
	library, name := "libnppig.so", "nppiResize_8u_C4R_Ctx"
	switch {
	case r.Sigma > 0:
		work.kind, library, name = C.NPP_BLUR, "libnppif.so", "nppiFilterGaussAdvancedBorder_8u_C4R_Ctx"
	case r.Matrix != nil:
		work.kind, name = C.NPP_WARP, "nppiWarpPerspective_8u_C4R_Ctx"
		for i, v := range r.Matrix {
			work.matrix[i] = C.double(v)
		}
	}
	found, err := symbols([]string{library + ".13", library + ".12", library}, name)
	if err != nil {
		return nil, fmt.Errorf("no NPP (install libnpp from the CUDA toolkit): %w", err)
	}
	d, err := device.Open(device.NVIDIA, -1)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	work.function = found[0]
	n := &npp{Resize: r, work: work}
	if err := n.allocate(d); err != nil {
		n.close()
		return nil, err
	}
	return n, nil
}

func (n *npp) allocate(d *device.Device) (err error) {
	if n.stream, err = d.NewStream(); err != nil {
		return err
	}
	size := n.In.Bytes()
	if n.src, err = d.Alloc(Distinct * size); err != nil {
		return err
	}
	if n.dst, err = d.Alloc(2 * n.Out.Bytes()); err != nil {
		return err
	}
	if n.result, err = d.AllocHost(n.Out.Bytes()); err != nil {
		return err
	}
	var capability C.int
	if _, err := fmt.Sscanf(string(d.Info().Target), "sm_%d", &capability); err != nil {
		return err
	}
	const nonBlocking = 1
	n.work.src, n.work.dst = C.uint64_t(n.src.Pointer()), C.uint64_t(n.dst.Pointer())
	n.work.context = C.NppContext{
		stream: C.uintptr_t(n.stream.Handle()), device: C.int(d.Info().ID), processors: C.int(d.Info().Processors),
		threads_per_processor: 2048, threads_per_block: 1024, shared_per_block: 48 << 10,
		major: capability / 10, minor: capability % 10, stream_flags: nonBlocking,
	}
	frames := noise(size + Distinct*64)
	for i := range Distinct {
		if err := n.stream.Upload(n.src.Pointer()+device.Pointer(i*size), frames[i*64:], device.Rows{Bytes: size, Count: 1}); err != nil {
			return err
		}
	}
	if n.Sigma > 0 {
		if err := n.uploadGaussian(d); err != nil {
			return err
		}
	}
	return n.stream.Sync()
}

// uploadGaussian gives NPP weights out to three times sigma.
func (n *npp) uploadGaussian(d *device.Device) (err error) {
	radius := int(math.Ceil(3 * n.Sigma))
	var weights []byte
	for i := -radius; i <= radius; i++ {
		w := math.Exp(-float64(i*i)/(2*n.Sigma*n.Sigma)) / (n.Sigma * math.Sqrt(2*math.Pi))
		weights = binary.NativeEndian.AppendUint32(weights, math.Float32bits(float32(w)))
	}
	if n.weights, err = d.Alloc(len(weights)); err != nil {
		return err
	}
	n.work.weights, n.work.taps = C.uint64_t(n.weights.Pointer()), C.int(2*radius+1)
	return n.stream.Upload(n.weights.Pointer(), weights, device.Rows{Bytes: len(weights), Count: 1})
}

func (n *npp) run(frames int) (time.Duration, error) {
	start := time.Now()
	if status := C.npp_run(n.work, C.int(frames)); status != 0 {
		return 0, fmt.Errorf("NPP gave status %d", status)
	}
	if err := n.stream.DownloadPinned(n.result.Bytes(), n.dst.Pointer(), device.Rows{Bytes: n.Out.Bytes(), Count: 1}); err != nil {
		return 0, err
	}
	err := n.stream.Sync()
	return time.Since(start), err
}

func (n *npp) close() {
	for _, b := range []*device.Buffer{n.src, n.dst, n.weights} {
		if b != nil {
			_ = b.Free()
		}
	}
	if n.result != nil {
		_ = n.result.Free()
	}
	if n.stream != nil {
		_ = n.stream.Close()
	}
}

// symbols finds C functions in the first of the libraries that loads, or in those that it needs.
func symbols(libraries []string, names ...string) (found []C.uintptr_t, err error) {
	var library uintptr
	for _, name := range libraries {
		if library, err = purego.Dlopen(name, purego.RTLD_NOW); err == nil {
			break
		}
	}
	for _, name := range names {
		var address uintptr
		if err == nil {
			address, err = purego.Dlsym(library, name)
		}
		found = append(found, C.uintptr_t(address))
	}
	return found, err
}
