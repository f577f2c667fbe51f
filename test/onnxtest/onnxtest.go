// Package onnxtest writes small ONNX models for tests, and puts ONNX Runtime in their reach.
package onnxtest

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// Variable names ONNX Runtime's library to the product.
const Variable = "GST_GPU_ONNXRUNTIME_LIBNAME"

// Prefix is where ./dev test installs ONNX Runtime. A bundle's host has none, and must set [Variable] itself.
func Prefix() string { return os.Getenv("GSTGPU_ONNXRUNTIME_PREFIX") }

func init() {
	if Prefix() != "" && os.Getenv(Variable) == "" {
		os.Setenv(Variable, filepath.Join(Prefix(), "lib", "libonnxruntime.so.1"))
	}
}

// A message is encoded protocol buffers. The numbers of the fields below are those of onnx.proto.
type message = []byte

func number(field, n int) message {
	return binary.AppendUvarint(binary.AppendUvarint(nil, uint64(field<<3)), uint64(n))
}

func nested(field int, parts ...message) message {
	body := slices.Concat(parts...)
	return append(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(field<<3|2)), uint64(len(body))), body...)
}

func text(field int, s string) message { return nested(field, message(s)) }

// Part is an input, an output, a constant or a node of a graph.
type Part message

func value(field int, name string, t model.Type, shape message) Part {
	return nested(field, text(1, name), nested(2, nested(1, number(1, int(t)), shape)))
}

// Input declares an input, whose dimensions may be [model.Free].
func Input(name string, t model.Type, dims ...int) Part {
	var shape message
	for i, dim := range dims {
		if dim == model.Free {
			shape = append(shape, nested(1, text(2, string(rune('a'+i))))...)
		} else {
			shape = append(shape, nested(1, number(1, dim))...)
		}
	}
	return value(11, name, t, nested(2, shape))
}

// Output declares an output, and leaves its shape to be worked out.
func Output(name string, t model.Type) Part { return value(12, name, t, nil) }

// Constant declares a constant.
func Constant[T float32 | int64](name string, values []T, dims ...int) Part {
	t := model.Float32
	if binary.Size(values[0]) == 8 {
		t = model.Int64
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // both types have a fixed size
	body := slices.Concat(number(2, int(t)), text(8, name), nested(9, raw))
	for _, dim := range dims {
		body = append(body, number(1, dim)...)
	}
	return nested(5, body)
}

// Attribute belongs to a node.
type Attribute message

// Int is an attribute of one integer.
func Int(name string, n int) Attribute { return nested(5, text(1, name), number(3, n), number(20, 2)) }

// Ints is an attribute of several.
func Ints(name string, all ...int) Attribute {
	body := slices.Concat(text(1, name), number(20, 7))
	for _, n := range all {
		body = append(body, number(8, n)...)
	}
	return nested(5, body)
}

// Node applies an operator of set 13.
func Node(output, operator string, inputs []string, attributes ...Attribute) Part {
	body := slices.Concat(text(2, output), text(4, operator), slices.Concat(attributes...))
	for _, input := range inputs {
		body = append(body, text(1, input)...)
	}
	return nested(1, body)
}

// Write saves a graph, whose nodes are in order, and gives its path. It skips a test that cannot have ONNX Runtime, on a
// bundle's host.
func Write(t testing.TB, parts ...Part) string {
	t.Helper()
	if os.Getenv(Variable) == "" && os.Getenv("GSTGPU_TEST_DEVICES") != "" {
		t.Skipf("%s is not set", Variable)
	}
	const irVersion, operatorSet = 7, 13
	file := slices.Concat(number(1, irVersion), nested(7, text(2, "test"), slices.Concat(parts...)), nested(8, number(2, operatorSet)))
	path := filepath.Join(t.TempDir(), "model.onnx")
	if err := os.WriteFile(path, file, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// Means writes a model that gives the mean of each channel of its input, as float32 of [N,3].
func Means(t testing.TB, in model.Type, dims ...int) string {
	t.Helper()
	axes := Ints("axes", 2, 3)
	if dims[1] != 3 {
		axes = Ints("axes", 1, 2)
	}
	return Write(t, Input("pictures", in, dims...), Output("means", model.Float32),
		Node("floats", "Cast", []string{"pictures"}, Int("to", int(model.Float32))),
		Node("means", "ReduceMean", []string{"floats"}, axes, Int("keepdims", 0)))
}
