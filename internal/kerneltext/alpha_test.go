package kerneltext_test

import (
	"os"
	"testing"

	"github.com/gstgpu/gstgpu/internal/kerneltext"
)

func TestMayMakeAlpha(t *testing.T) {
	const read = "float4 c = at(in, x, y); "
	for body, want := range map[string]bool{
		"return at(in, x + 1, y);":                                               false,
		"return make_float4(f(x, y), 0, 0, 1.0f);":                               false,
		"return make_float4(0, 0, 0, sample(in, 1, 2).w);":                       false,
		read + "c.x *= c.w; if (x) { return c; } return c;":                      false,
		read + "/* c.w = 0; */ return make_float4(c.z, c.y, c.x, c.w);":          false,
		read + "c.w *= 0.5f; return c;":                                          true,
		read + "if (x) c = make_float4(0, 0, 0, 0); return c;":                   true,
		read + "if (x) return make_float4(0, 0, 0, 0); return c;":                true,
		read + "return make_float4(c.x, c.y, c.z, c.w * p.opacity);":             true,
		read + "return make_float4(c.x, c.y, c.z, p.opacity * c.w);":             true,
		read + "return x ? c : clear;":                                           true,
		read + "key(&c); return c;":                                              true,
		read + "fade(&c.w); return c;":                                           true,
		read + "c *= 0.5f; return c;":                                            true,
		"return at(in, x, y) * mask(x, y);":                                      true,
		"float4 c = key(at(in, x, y)); return c;":                                true,
		"float4 c; c.x = 1; return c;":                                           true,
		"\n#define CLEAR(v) v = 0\n" + read + "CLEAR(c.w); return c;":            true,
		"\n#define GAIN (1.5f / 2)\n" + read + "c.x *= GAIN; return c;":          false,
		"\n// alpha = kept\n" + read + "return make_float4(0, 0, 0, mean(c.w));": false,
		"return make_float4(":                                                    true,
	} {
		if got := kerneltext.MayMakeAlpha("DEVICE float4 pixel(Image in, int x, int y, Params p) {" + body + "}"); got != want {
			t.Errorf("%q: got %v", body, got)
		}
	}
	for _, name := range []string{"blur", "chromakey", "grade", "sepia", "sharpen"} {
		source, err := os.ReadFile("../../kernels/" + name + ".cu")
		if got := kerneltext.MayMakeAlpha(string(source)); err != nil || got != (name == "chromakey") {
			t.Errorf("%s.cu: got %v, %v", name, got, err)
		}
	}
}
