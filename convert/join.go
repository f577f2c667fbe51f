package convert

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/gstgpu/gstgpu/rtc"
)

// A batch whose pictures are of several kinds is still one launch. Its program has each kind's whole program as a
// part, and kernel/joined.h sends each group of threads to the part that its layer names.

// partBytes is the size of the field, after each layer's constants, that holds the number of the layer's part.
const partBytes = 8

// joinKinds replaces the kinds of a batch's job by one that has them all as parts. It gives the layers, without those of plans
// that have no regions.
func (j *job) joinKinds(layers []layer) []layer {
	layers = slices.DeleteFunc(layers, func(l layer) bool { return l.path.into.Empty() })
	if len(j.kinds) == 1 {
		return layers
	}
	// The parts are sorted, since the program must not depend on the order of the pictures. The joined kind takes its traits from
	// the first part. So parts that cannot use the quads schedule come first, and one such rules it out for all.
	parts := slices.SortedFunc(slices.Values(j.kinds), func(a, b *kind) int {
		if order := cmp.Or(cmp.Compare(flag(a.hasQuads()), flag(b.hasQuads())), cmp.Compare(a.in.name, b.in.name)); order != 0 {
			return order
		}
		return strings.Compare(fmt.Sprint(*a), fmt.Sprint(*b))
	})
	joined := *parts[0]
	joined.parts = parts
	for _, p := range parts {
		joined.constantBytes = max(joined.constantBytes, p.constantBytes+partBytes)
	}
	for i := range layers {
		l := &layers[i]
		constants := make([]byte, joined.constantBytes-partBytes, joined.constantBytes)
		copy(constants, l.constants)
		l.constants = binary.NativeEndian.AppendUint64(constants, uint64(slices.Index(parts, l.kind)))
	}
	j.kinds = []*kind{&joined}
	return layers
}

var macroDefinition = regexp.MustCompile(`(?m)^#define (\w+)`)

// wholeProgram is the key's program, with all of its parts if it has any. A GPU's compiler keeps them apart in
// namespaces, and the host's as files.
func (key programKey) wholeProgram() rtc.Program {
	if key.parts == nil {
		return key.program()
	}
	var t, calls text
	p := rtc.Program{Name: "batch", Headers: map[string]string{}}
	t.line("#if defined(__HIPCC_RTC__) || defined(__CUDACC_RTC__)")
	for i, part := range key.parts {
		name, source := fmt.Sprint("gstgpu_part_", i), "#define PART\n"+part.key(variant{schedule: key.schedule}).program().Source
		p.Headers[name+".h"] = source
		p.Units = append(p.Units, "#define gstgpu_tiles "+name+"\n"+source)
		t.linef("namespace %s {\n#include \"%[1]s.h\"\n}", name)
		for _, macro := range macroDefinition.FindAllStringSubmatch(source, -1) {
			t.line("#undef ", macro[1])
		}
		fmt.Fprintf(&calls, " CALL(%d, %s)", i, name)
	}
	t.line("#endif")
	t.define(
		define{"THREADS", number(threads)}, define{"EACH_PART(CALL)", calls.String()},
		define{"ARGS_BYTES", number(key.argsBytes())}, define{"LAYER_BYTES", number(key.layerBytes())}, define{"PART_BYTES", number(partBytes)},
		define{"LAYERS_AT", number(outputBytes + int(unsafe.Offsetof(listArgs{}.layers)))})
	t.include("platform", "joined")
	p.Source = t.String()
	return p
}
