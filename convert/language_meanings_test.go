package convert_test

import (
	"math"
	"math/bits"
)

// This file has the expressions that language_test.go works out on each device.

func near(source string, value float64) expression {
	e := exactly(source, value)
	e.rounded = true
	return e
}

func unit(a float64) float64 { return min(passingOverNaN(math.Max)(a, 0), 1) }

// heldIn gives what a GPU makes of a rounded float in an integer type.
func heldIn(lo, hi float64, rounded func(float64) float64) func(a, b float64) float64 {
	return func(a, _ float64) float64 {
		if math.IsNaN(a) {
			return 0
		}
		return min(max(rounded(a), lo), hi)
	}
}

func ofBits(f func(uint32) int) func(a, b float64) float64 {
	return func(a, _ float64) float64 {
		if math.IsNaN(a) {
			a = 0
		}
		return float64(f(math.Float32bits(float32(a))))
	}
}

const tables = `
__constant__ float weights[3] = {1, 2, 4};
__constant__ uint8_t bayer[2][2] = {{0, 2}, {3, 1}};
static const int16_t plain[] = {-5, -6};
__device__ float doubled(float v) { return 2 * v; }
__host__ __device__ inline bool odd(int n) { return n & 1; }
float unmarked(float v) { float step = v; return step + 1; }
DEVICE unsigned bits_of(float v) { return v != v ? 0 : __float_as_uint(v); }
DEVICE float both(float angle) { float s, c; __sincosf(angle, &s, &c); return s + 2 * c; }
`

// calls has what AMD's emulator cannot run: functions that stay out of line, a table that needs relocating, and doubles.
var calls = trial{prelude: `
#include <math.h>
static __constant__ const int odds[] = {1, 3};
__device__ __noinline__ uint32_t hashed(uint32_t n) { return n * 2654435761u >> 28; }
__device__ inline int factorial(int n) { return n < 2 ? 1 : factorial(n - 1) + (n - 1) * factorial(n - 1); }
`, expressions: []expression{
	exactly("hashed(one) + factorial(4 * one) + odds[one]", 36),
	exactly("sqrt(4 * one) + floor(7 * one / 2) + fmin(0.5f * one, 1.0) + fmax(0.5f, one) + fmod(7 * one, 4)", 9.5),
}}

// numberMeanings need no C++.
var numberMeanings = []expression{
	exactly("weights[2 * one] + bayer[one][0] + plain[one]", 1),
	exactly("doubled(one) + odd(3 * one) + unmarked(one)", 5),
	exactly("(bool)(0.5f * one) + (bool)(256 * one) + true + false + sizeof(bool)", 4),
	exactly("(int8_t)(200 * one) + (uint8_t)(-one) + (int16_t)(65535 * one) + (uint16_t)(-one)", -56+255-1+65535),
	exactly("((uint64_t)one << 40 >> 38) + ((int64_t)-one >> 40) + ((uint32_t)-one >> 30) + ((int32_t)-one >> 30)", 5),
	exactly("(uchar)(-one) + (ushort)(-one) + ((uint)-one >> 31) + sizeof(size_t)", 255+65535+1+8),
	exactly("make_int2(3 * one, 4).y + make_uchar4(1, 2, 3, 260 * one).w + make_char2(200 * one, 0).x", -48),
	exactly("sizeof(int2) + sizeof(uchar4) + sizeof(ushort4) + sizeof(float3) + sizeof(uchar3) + sizeof(int3)", 47),
	exactly("make_int3(next(&seed), next(&seed), next(&seed)).z", 3),
	near("M_PI", math.Pi),

	{source: "clamp(a, 0.0f, 1.0f)", want: ofOne(unit)},
	{source: "clamp(a, 0, 1)", want: ofOne(unit)},
	{source: "saturate(a)", want: ofOne(unit)},
	exactly("clamp(9 * one, 0, 5) / 2", 2),
	exactly("clamp(clamp(16777217 * one, 0, 1 << 30), 0, 1 << 30) - 16777216", 1),
	exactly("clamp(-one, 0u, 7u) + clamp(one, 2, 2.5f) / 4", 7.5),
	exactly("(clamp(next(&seed), 0, 9), seed)", 1),
	exactly("sign(-3 * one) * 3 / 2 + sign(0.25f * one) / 2 + sign(0.0f)", -0.5),
	exactly("mix(2, 6, 0.25f * one) + lerp(10, 20, 1.5f * one)", 28),
	exactly("mix(1e9f, 0.125f, one)", 0.125),
	exactly("step(one, 1) + 2 * step(one, 0.5f) + 4 * step(-one, 0)", 5),
	exactly("smoothstep(2, 6, 3 * one) + smoothstep(0, 1, 7 * one) + smoothstep(0, 1, -one) + smoothstep(1, 0, 0.5f * one)", 1.65625),
	exactly("fract(-1.25f * one) + frac(2.5f * one) + fracf(one)", 1.25),
	exactly("mod(-one, 4) + mod(5.5f * one, 2)", 4.5),
	near("radians(90 * one)", math.Pi/2),
	near("degrees(one)", 180/math.Pi),
	near("inversesqrt(4 * one) + rsqrtf(16 * one)", 0.75),
	exactly("dot(2 * one, 3) + length(-one) + distance(one, 4) + normalize(-5 * one) + reflect(2 * one, 1)", 7),

	near("__expf(one)", math.E),
	near("__exp10f(2 * one) + exp10f(one)", 110),
	near("__logf(5 * one) + __log2f(8 * one) + __log10f(100 * one)", math.Log(5)+5),
	near("__powf(9 * one, 0.5f)", 3),
	near("__sinf(one) + 2 * __cosf(one) + __tanf(one)", math.Sin(1)+2*math.Cos(1)+math.Tan(1)),
	near("both(one)", math.Sin(1)+2*math.Cos(1)),
	near("sinpif(1001.25f * one) + 4 * cospif(-7.75f * one) + cospif(one)", 3*math.Sqrt(0.5)-1),
	near("__fdividef(one, 4) + fdividef(one, 2) + __frcp_rn(8 * one) + __frsqrt_rn(4 * one) + __fsqrt_rn(9 * one)", 4.375),
	exactly("__fadd_rn(one, 2) + __fsub_rn(one, 8) + __fmul_rn(one, 32) + __fdiv_rn(one, 2) + __fmaf_rn(one, 2, 64)", 94.5),
	near("sinhf(one) + coshf(one) + log1pf(one) + erff(one)", math.E+math.Ln2+math.Erf(1)),
	exactly("ldexpf(one, 3) + lroundf(2.5f * one) + lrintf(2.5f * one)", 13),
	{source: "__ldg(args.in + 2 * cell)", want: ofOne(func(a float64) float64 { return a })},
	{source: "isnan(a) + 2 * isinf(a) + 4 * isfinite(a) + 8 * (a == a && signbit(a))", want: ofOne(func(a float64) (class float64) {
		if math.IsNaN(a) {
			return 1
		}
		if class = 4; math.IsInf(a, 0) {
			class = 2
		}
		return class + 4 - math.Copysign(4, a)
	})},
	{source: "__int_as_float(__float_as_int(a))", want: ofOne(func(a float64) float64 { return a })},
	exactly("__uint_as_float(0x3fc00000u * one) + __int2float_rn(-one) + __uint2float_rn(4 * one)", 4.5),
	{source: "__float2int_rn(a)", want: heldIn(math.MinInt32, math.MaxInt32, math.RoundToEven)},
	{source: "__float2int_rz(a)", want: heldIn(math.MinInt32, math.MaxInt32, math.Trunc)},
	{source: "__float2int_rd(a)", want: heldIn(math.MinInt32, math.MaxInt32, math.Floor)},
	{source: "__float2int_ru(a)", want: heldIn(math.MinInt32, math.MaxInt32, math.Ceil)},
	{source: "__float2uint_rn(a)", want: heldIn(0, math.MaxUint32, math.RoundToEven)},
	{source: "__float2uint_rz(a)", want: heldIn(0, math.MaxUint32, math.Trunc)},
	{source: "__float2uint_rd(a)", want: heldIn(0, math.MaxUint32, math.Floor)},
	{source: "__float2uint_ru(a)", want: heldIn(0, math.MaxUint32, math.Ceil)},
	{source: "__popc(bits_of(a))", want: ofBits(bits.OnesCount32)},
	{source: "__clz(bits_of(a))", want: ofBits(bits.LeadingZeros32)},
	{source: "__ffs(bits_of(a))", want: ofBits(func(n uint32) int { return (bits.TrailingZeros32(n) + 1) % 33 })},
	{source: "__brev(bits_of(a)) >> 8", want: ofBits(func(n uint32) int { return int(bits.Reverse32(n) >> 8) })},
	exactly("__byte_perm(0x03020100 * one, 0x07060504, 0x0725)", 0x070205),
	exactly("__mul24(0x1ffffff * one, 3) + (int)__umul24(0x1000002 * one, 5)", 7),
	exactly("__mulhi(-one, 5) + (int)__umulhi(0x80000000u * one, 6)", 2),
	exactly("__sad(-one, 4, 10) + __usad(one, 4, 100)", 118),
}

// shaderStyle has helpers that show every member of a vector in one number, as its digits in base 16.
const shaderStyle = `
__constant__ float3 primaries[2] = {{1, 2, 3}, {0.5, 0.25f, 4}};
float digits(float2 v) { return 16 * v.x + v.y; }
float digits(float3 v) { return 256 * v.x + 16 * v.y + v.z; }
float digits(float4 v) { return 16 * digits(make_float3(v)) + v.w; }
#define V2 make_float2(one, 2)
#define V3 make_float3(one, 2, 3)
#define V4 make_float4(one, 2, 3, 4)
#define I2 make_int2(7 * one, -9)
DEVICE float4 assigned(float4 v) { v += v; v *= 3; v -= 2.0; v /= make_float4(2); (v += 1) -= 1; return v; }
DEVICE int2 shifted(int2 v) { v <<= 2; v |= 1; v %= 16; v ^= make_int2(0, -1); v &= 14; v >>= 1; return v; }
`

var vectorMeanings = []expression{
	exactly("digits(V4 + V4)", 0x2468),
	exactly("digits(V3 * V3 - V3)", 0x026),
	exactly("digits(V2 * 2 + 1) + digits(0.5 * V2 * 2.0f)", 0x35+0x12),
	exactly("digits(5 - V4) + digits(12 / V4)", 0x4321+0xc643),
	exactly("digits(-V3) + digits(+V3 / 0.5f)", 0x123),
	exactly("digits(assigned(V4))", 0x258b),
	exactly("digits(primaries[one] * 4 + 2)", 0x430+18),
	exactly("(V3 == V3) + 2 * (V3 != V3) + 4 * (V4 == make_float4(V3, 5)) + 8 * (V4 != make_float4(V3, 5))", 9),
	{source: "(make_float2(1, a) * b).y", want: func(a, b float64) float64 { return a * b }},
	{source: "(make_float3(a) / b).z", want: func(a, b float64) float64 { return a / b }},
	{source: "(b - make_float4(a)).w", want: func(a, b float64) float64 { return b - a }},

	exactly("digits(make_float2(I2 / 2)) + digits(make_float2(I2 % 4))", 16*3-4+16*3-1),
	exactly("digits(make_float2((I2 & 3) << 1 | 1)) + digits(make_float2(~I2 >> 1))", 0x77-16*4+4),
	exactly("digits(make_float2(shifted(I2)))", 0x61),
	exactly("digits(make_float2(I2 * 2.5f))", 16*14-18),
	exactly("(make_uchar4(250 * one, 0, 0, 0) + 10).x + (make_uchar4(one) - 2).w + (-make_ushort2(one)).y", 4+255+65535),
	exactly("(int)(make_uint3(-one) >> 30).z + (make_short4(-8 * one) >> 1).w + (make_char3(100 * one) * 2).y", 3-4-56),
	exactly("(I2 / (one - 1), 1)", 1),

	exactly("digits(make_float4(V3, 9)) + digits(make_float4(V3))", 0x1239+0x1230),
	exactly("digits(make_float4(V2, V2)) + digits(make_float4(V2, 5, 6)) + digits(make_float3(V2, 7))", 0x1212+0x1256+0x127),
	exactly("digits(make_float2(V4)) + digits(make_float3(3 * one))", 0x12+0x333),
	exactly("digits(make_float4(make_uchar4(V4 * 1.9f))) + make_int2(-1.5f * V2).x", 0x1357-1),
	exactly("digits(make_float3(next(&seed), next(&seed), next(&seed)))", 0x123),

	exactly("digits(clamp(V4, 2, 3)) + digits(clamp(V2, make_float2(2, 0), make_float2(5, 1)))", 0x2233+0x21),
	exactly("digits(make_float2(clamp(I2, 0, 5) + min(I2, 1) + max(I2, make_int2(8, 0)) + abs(I2) + sign(I2)))", 16*22-1),
	exactly("min(make_uchar4(200 * one), 100).x + max(make_uint2(one), 3).y", 103),
	exactly("digits(min(V4, 2.0f)) + digits(fmaxf(V4, 3)) + digits(abs(-V4)) + digits(fabs(-V2))", 0x1222+0x3334+0x1234+0x12),
	exactly("digits(floor(V3 * 1.5f)) + digits(ceilf(V3 * 1.5f)) + digits(fract(V3 * 0.25f) * 4)", 0x134+0x235+0x123),
	exactly("digits(mix(V3, 3 * V3, 0.5f)) + digits(lerp(V2, make_float2(9), make_float2(0, 1)))", 0x246+0x19),
	exactly("digits(step(2.5f, V4)) + digits(smoothstep(1, 3, V4) * 2) + digits(saturate(V3 - 1.5f) * 2)", 0x0011+0x0122+0x012),
	exactly("digits(mod(-V3, 4)) + digits(fmod(V3, 2)) + digits(sqrt(V3 * V3)) + digits(fmaf(V2, 2, 1))", 0x321+0x101+0x123+0x35),
	near("digits(pow(V3, 2.5f))", 256+16*math.Pow(2, 2.5)+math.Pow(3, 2.5)),
	near("digits(powf(V2, V2)) + digits(exp(V2)) + digits(sinf(V2))", 20+16*math.E+math.E*math.E+16*math.Sin(1)+math.Sin(2)),
	exactly("dot(V2, V2) + dot(V3, primaries[0]) + dot(V4, V4)", 49),
	exactly("length(make_float2(3 * one, 4)) + distance(V3, make_float3(3, 5, 9)) + length(make_float4(one))", 14),
	near("digits(normalize(make_float3(0, 3 * one, 4)))", 16*0.6+0.8),
	exactly("digits(cross(V3, make_float3(4, 5, 7)))", -256+16*5-3),
	exactly("digits(reflect(V2, make_float2(0, 1)))", 14),
}

// ownTrials are kernels that have the library's names for things of their own, with other meanings.
var ownTrials = map[string]trial{
	"own-functions": {prelude: `
DEVICE float clamp(float x, float lo, float hi) { return x < lo ? lo : x > hi ? hi : x; }
DEVICE float3 mix(float t, float3 a, float3 b) { return t > 0 ? b : a; }
DEVICE float step(float x, float edge);
DEVICE float step(float x, float edge) { return x >= edge ? 7 : 0; }
DEVICE double fract(double x) { return x + 1; }
DEVICE float *length(float *p) { return p; }
#define DEFINE(name, value) DEVICE float name(float x) { return value; }
DEFINE(sign, 11)
#define PASTE(a) DEVICE float smooth##a(float x, float y, float z) { return 13; }
PASTE(step)
#define DEFINE_MOD(T) \
  DEVICE T mod(T a, T b) { return a + b; }
DEFINE_MOD(int)
#define lerp(a, b, t) ((a) + (b))
#ifndef saturate
#define saturate(x) (-(x))
#endif
#ifndef M_PI
#define M_PI 3
#endif
#ifndef __HIPCC_RTC__ // which has always had this
typedef unsigned long uint64_t;
#endif
typedef float uint8_t;
typedef struct { float dot, cross; } frac;
static const float radians = 5, degrees = 6;
enum { normalize = 8, reflect };
`, expressions: []expression{
		exactly("clamp(9 * one, 0, 5) / 2", 2.5),
		exactly("mix(one, make_float3(1, 1, 1), make_float3(2, 2, 2)).x + step(2 * one, 1.0) + fract(1.0f * one)", 11),
		exactly("length(out) == out", 1),
		exactly("sign(one) + smoothstep(one, 0, 0.5) + mod(1.5f * one, 2.0f)", 27),
		exactly("lerp(one, 2, 0) + saturate(one) + M_PI", 5),
		exactly("(uint8_t)0.5f + sizeof(uint64_t) + sizeof(frac) + radians + degrees + normalize + reflect", 44.5),
	}},
	// These are what kernels did to run on the host, or wrote with only the host in mind.
	"own-on-the-host": {prelude: `
#if !defined(__CUDACC_RTC__) && !defined(__HIPCC_RTC__)
typedef int bool;
#define true 1
#define __constant__ static const
#define __expf expf
typedef struct { int x, y; } int2;
typedef struct uchar4 { unsigned char x, y, z, w; } uchar4;
DEVICE int2 make_int2(int x, int y) { int2 v = {x, y}; return v; }
DEVICE float __fdividef(float a, float b) { return a / b; }
#endif
__constant__ float table[] = {1, 2};
`, expressions: []expression{
		exactly("(bool)one + true + table[one] + __expf(one - 1) + make_int2(1, 2).y + sizeof(uchar4) + __fdividef(one, 2)", 11.5),
	}},
	"only-c": {onlyC: true, prelude: `
double sqrt(double);
DEVICE float powf(float a, float b) { return pow(a, b) + 1; }
DEVICE float twice(float v) { return 2 * v; }
DEVICE float apply(float (*mix)(float), void *restrict pointer) {
  float *new = pointer, class[3] = {[2] = 4}, false = 2;
  _Bool this = 2;
  return mix(*new) + class[2] + this + false + sizeof 'a';
}`, expressions: []expression{
		exactly("apply(twice, &(float){3 * one})", 17),
		exactly("sqrt(4 * one) + powf(2 * one, 3)", 11),
	}},
	"unmarked-vector": {needsCPP: true, prelude: "const float3 grey[2] = {{2, 2, 2}, {3, 4, 5}};", expressions: []expression{
		exactly("dot(grey[one] - 1, grey[0])", 18),
	}},
	"own-operators": {needsCPP: true, prelude: `
DEVICE float3 operator*(float3 a, float s) { return make_float3(a.x * s + 1, 0, 0); }
DEVICE float3 operator+(const float3 &a, const float3 &b) { return make_float3(a.x + b.x + 10, 0, 0); }
DEVICE float3 operator-(float3 a) { return make_float3(100, 0, 0); }
DEVICE void operator+=(float3 &a, float3 b) { a.x = 1000; }
template <class V> DEVICE V operator/(V a, V b) { return b; }
DEVICE float3 make_float3(float s) { return make_float3(s, 2 * s, 0); }
DEVICE float dot(float2 a, float2 b) { return 5; }
DEVICE float3 clamp(float3 v, float top) { return make_float3(clamp(v.x, 0.0f, top), 0, 0); }
template <class T> DEVICE T lerp(T a, T b, float t) { return b; }
struct Pair { float2 first, second; };
DEVICE Pair mix(Pair a, Pair b, float t) { return {mix(a.first, b.first, t), mix(a.second, b.second, t)}; }
DEVICE float added(float3 v) { v += v; v -= 1; return v.x; }
`, expressions: []expression{
		exactly("(make_float3(one) * 2).x + (make_float3(one) + make_float3(one)).x + (-make_float3(one)).x", 115),
		exactly("added(make_float3(one)) + make_float3(one).y + (make_float2(one, 0) / make_float2(4, 4)).x", 1005),
		exactly("dot(make_float2(one), make_float2(one)) + dot(make_float4(one), make_float4(one))", 9),
		exactly("clamp(make_float3(5 * one), 2).x + lerp(make_float2(one), make_float2(3), 0).x", 5),
		exactly("mix(Pair{}, Pair{make_float2(one), make_float2(8)}, 0.5f).second.y + (2 * make_float3(one)).y", 8),
	}},
}
