package convert_test

import (
	"os"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
)

const ownPixel, anywhere = -1, 0

func pixelFunction(body string) string {
	return "DEVICE float4 pixel(Image in, int x, int y, Params p) {\n" + body + "\n}\n"
}

func TestShippedKernelsGetTheirSchedules(t *testing.T) {
	for name, want := range map[string]int{"sepia": ownPixel, "grade": ownPixel, "chromakey": ownPixel, "sharpen": 1, "blur": 8} {
		source, err := os.ReadFile("../kernels/" + name + ".cu")
		if got := convert.Access(string(source)); err != nil || got != want {
			t.Errorf("%s has the access %d, want %d: %v", name, got, want, err)
		}
	}
}

func TestOwnPixelIsRecognised(t *testing.T) {
	for _, source := range []string{
		pixelFunction("float4 c = at(in, x, y); c.x = (x & 1) + (float)y / in.height; return c; // x++"),
		"#define SQUARE(x) ((x) * (x))\r\n" + pixelFunction("return make_float4(SQUARE(at(in,x,y).x), 0, 0, 1);"),
		"DEVICE float4 pixel(const Image source, const int column, int row, Params p) { return at(source, column, row); }",
		pixelFunction("float4 c = at(in, x, y); c *= bayer[y % 4][x % 4]; c += clamp(make_float4(make_int2(x, y)), 0, 1); return c;"),
		"// reach = 4\n" + pixelFunction("for (int i = 0; i < 3; ++i) p.a *= 2; return make_float4(p.a, 0, 0, 1);"),
	} {
		if got := convert.Access(source); got != ownPixel {
			t.Errorf("the access is %d for\n%s", got, source)
		}
	}
}

func TestNoOtherReadPassesForTheOwnPixel(t *testing.T) {
	const own = "return at(in, x, y);"
	for _, source := range []string{
		pixelFunction("return at(in, y, x);"),
		pixelFunction("return sample(in, x, y);"),
		pixelFunction("x = in.width - 1 - x;" + own),
		pixelFunction("y &= ~7;" + own),
		pixelFunction("--x;" + own),
		pixelFunction("++(x);" + own),
		pixelFunction("(y)++;" + own),
		pixelFunction("{ int x = 0;" + own + "}"),
		pixelFunction("{ int x(0);" + own + "}"),
		pixelFunction("for (int y = 0;;)" + own),
		pixelFunction("int columns[] = {0}; for (int x : columns)" + own),
		pixelFunction("return [=](int x) {" + own + "}(0);"),
		pixelFunction("{ auto [x, y] = make_int2(0, 0);" + own + "}"),
		pixelFunction("{ enum { first, x };" + own + "}"),
		"struct Zero { operator int() { return 0; } };\n" + pixelFunction("{ Zero a, x;"+own+"}"),
		"DEVICE void operator+(float2 v, int32_t &n) { n = 0; }\n" + pixelFunction("make_float2(0) + x;"+own),
		pixelFunction("frexpf(1, &x);" + own),
		pixelFunction("snap(&x);" + own),
		pixelFunction("*(int *)&x = 0;" + own),
		pixelFunction("int &r = x; r = 0;" + own),
		pixelFunction("in.width /= 2;" + own),
		pixelFunction("Image other = in; return at(other, 0, 0);"),
		pixelFunction("return left(in, x, y);"),
		"DEVICE void snap(int &n) { n = 0; }\n" + pixelFunction("snap(x);"+own),
		"#define SNAP(n) n &= ~7\n" + pixelFunction("SNAP(x);"+own),
		"#define COLUMN x\n" + pixelFunction("COLUMN = 0;"+own),
		"#define COLUMN (x)\n" + pixelFunction("COLUMN = 0;"+own),
		"#define FIRST(a, b) a\n" + pixelFunction("FIRST(x, y) = 0;"+own),
		"#define LEFT at(in, x - 1, y)\n" + pixelFunction("return LEFT;"),
		"#define STEP \\\n x++\n" + pixelFunction("STEP;"+own),
		"#define at(i, a, b) at(i, a + 1, b)\n" + pixelFunction(own),
		"#if 0\n" + pixelFunction(own) + "#else\n" + pixelFunction("return at(in, 0, 0);") + "#endif\n",
	} {
		if convert.Access(source) == ownPixel {
			t.Errorf("this is taken to read its own pixel alone:\n%s", source)
		}
	}
}

func TestReachIsGuessedOrHinted(t *testing.T) {
	for source, want := range map[string]int{
		pixelFunction("return at(in, x, y + 3);"):                           3,
		pixelFunction("return at(in, x - (int)p.shift, y);"):                8,
		pixelFunction("return at(in, in.width - x, y);"):                    anywhere,
		"// reach = 5\n" + pixelFunction("return at(in, x + (int)p.n, y);"): 5,
		"//reach=99999999999999999999\n" + pixelFunction("x++;"):            32,
	} {
		if got := convert.Access(source); got != want {
			t.Errorf("the access is %d, want %d, for\n%s", got, want, source)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("#define\n#define (\npixel(Image")
	f.Add(pixelFunction("for (int i; at(in, x,") + "/*")
	f.Fuzz(func(t *testing.T, source string) {
		if got := convert.Access(source); got < ownPixel || got > 32 {
			t.Errorf("the access is %d", got)
		}
	})
}
