// Light: from one transfer function and gamut to another, through linear light.

// An SDR curve: linear below the knee, and a power with an offset above.
typedef struct {
  float gamma, offset, knee, slope;
} Curve;

typedef struct {
  Curve decode, encode;
  float gain;  // decoded light to units of the output's peak
  float peak;  // the input's, in those units
  float tone[4];
  float gamut[3][3];
  float padding;
} Light;

#define PQ_M1 (2610.0f / 16384.0f)
#define PQ_M2 (2523.0f / 32.0f)
#define PQ_C3 (2392.0f / 128.0f)
#define PQ_GAP (672.0f / 4096.0f)  // both 1 - c1 and c2 - c3
#define HLG_A 0.17883277f
#define HLG_B 0.28466892f
#define HLG_C 0.55991073f
#define LN_2 0.693147181f

// ST 2084 subtracts numbers close to 1, which costs float32 three digits. These work with the
// distance from 1 instead, by the series of expm1 and log1p.
FN float pq_to_light(float e) {
  float z = larger(fast_log2(e) * (LN_2 / PQ_M2), -0.2f);
  float q = -z * (1.0f + z * (1.0f / 2 + z * (1.0f / 6 + z * (1.0f / 24 + z * (1.0f / 120)))));
  return raise_to(saturate_unit((PQ_GAP - q) * reciprocal(PQ_GAP + PQ_C3 * q)), 1.0f / PQ_M1);
}

FN float light_to_pq(float light) {
  float y = raise_to(light, PQ_M1), gap = PQ_GAP * (1.0f - y);
  float s = gap * reciprocal(2.0f + 2.0f * PQ_C3 * y - gap), q = s * s;
  return fast_exp2((-2.0f * PQ_M2 / LN_2) * s * (1.0f + q * (1.0f / 3 + q * (1.0f / 5 + q * (1.0f / 7)))));
}

FN float decode_curve(int kind, const Curve *curve, float e) {
  if (kind == CURVE_PQ) return pq_to_light(e);
  if (kind == CURVE_HLG) return e <= 0.5f ? e * e * (1.0f / 3) : (fast_exp2((e - HLG_C) * (1.0f / (HLG_A * LN_2))) + HLG_B) * (1.0f / 12);
  if (kind == CURVE_POWER) return raise_to(e, curve->gamma);
  float power = raise_to((e + curve->offset) * reciprocal(1.0f + curve->offset), curve->gamma);
  return e < curve->knee * curve->slope ? e * reciprocal(curve->slope) : power;
}

FN float encode_curve(int kind, const Curve *curve, float light) {
  if (kind == CURVE_PQ) return light_to_pq(light);
  if (kind == CURVE_HLG) {
    float upper = HLG_A * LN_2 * fast_log2(larger(12.0f * light - HLG_B, 0.5f)) + HLG_C;
    return light <= 1.0f / 12 ? raise_to(3.0f * light, 0.5f) : upper;
  }
  float power = raise_to(light, reciprocal(curve->gamma));
  if (kind == CURVE_POWER) return power;
  return light < curve->knee ? light * curve->slope : (1.0f + curve->offset) * power - curve->offset;
}

// HLG's OOTF and its inverse scale a pixel by a power of its luminance.
FN float luminance_gain(const float *rgb, float exponent) {
  return raise_to(larger(0.2627f * rgb[0] + 0.6780f * rgb[1] + 0.0593f * rgb[2], 1e-20f), exponent);
}

FN float hable(float x) {
  // (x(Ax + CB) + DE) / (x(Ax + B) + DF) - E/F, over one denominator.
  return x * (0.14f * x + 1.0f / 60) * reciprocal(x * (0.15f * x + 0.5f) + 0.06f);
}

// The factor that tone mapping puts on a pixel whose largest component is level, coded as signal.
FN float tone_factor(int decode, int tone, const Light *light, float level, float signal) {
  float limited = smaller(level, light->peak), mapped = smaller(level, 1.0f);
  if (tone == TONE_HABLE) mapped = hable(limited) * light->tone[0];
  if (tone == TONE_BT2390) {
    // In PQ codes, BT.2390's Hermite spline from the knee to the input's peak reduces to a constant less a multiple of the cube
    // of the distance from that peak.
    float knee = light->tone[0], top = light->tone[1], cubic = light->tone[2], to_peaks = light->tone[3];
    float e = decode == CURVE_PQ ? signal : light_to_pq(limited * reciprocal(to_peaks));
    float rest = larger(top - e, 0.0f);
    float rolled = pq_to_light((2.0f * knee + top) * (1.0f / 3) - cubic * rest * rest * rest) * to_peaks;
    mapped = e > knee ? rolled : level;
  }
  return mapped * reciprocal(larger(level, 1e-20f));
}

// decode and encode are kinds of curve, and tone is a tone curve or 0 for none.
FN void change_light(int decode, int tone, int encode, const Light *light, float *rgb) {
  float linear[3], signal = 0.0f, gain = light->gain;
  UNROLL for (int c = 0; c < 3; c++) {
    float e = saturate_unit(rgb[c]);
    signal = larger(signal, e);
    linear[c] = decode_curve(decode, &light->decode, e);
  }
  if (decode == CURVE_HLG) gain *= luminance_gain(linear, 0.2f);
  if (tone) gain *= tone_factor(decode, tone, light, gain * larger(linear[0], larger(linear[1], linear[2])), signal);
  UNROLL for (int c = 0; c < 3; c++) {
    const float *row = light->gamut[c];
    rgb[c] = saturate_unit(gain * (row[0] * linear[0] + row[1] * linear[1] + row[2] * linear[2]));
  }
  gain = encode == CURVE_HLG ? luminance_gain(rgb, 1.0f / 1.2f - 1.0f) : 1.0f;
  UNROLL for (int c = 0; c < 3; c++) rgb[c] = encode_curve(encode, &light->encode, rgb[c] * gain);
}
