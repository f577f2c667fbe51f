package convert

import (
	"cmp"
	"fmt"
	"math"
)

// Levels in nits.
const (
	sdrWhite  = 203
	hlgPeak   = 1000
	pqPeak    = 10000
	usualPeak = 1000
)

// curveKind selects a transfer function's code in kernel/light.h.
type curveKind int

const (
	noCurve curveKind = iota
	curvePower
	curveWithToe
	curvePQ
	curveHLG
)

type curve struct {
	kind curveKind
	args curveArgs
}

func power(gamma float32) curve { return curve{curvePower, curveArgs{gamma: gamma}} }

var (
	cameraCurve = curve{curveWithToe, curveArgs{gamma: 1 / 0.45, offset: 0.09929682680944, knee: 0.018053968510807, slope: 4.5}}
	smpte240    = curve{curveWithToe, curveArgs{gamma: 1 / 0.45, offset: 0.111572195921731, knee: 0.022821585529445, slope: 4}}
	bt1886      = power(2.4)

	curves = map[Transfer]curve{
		0: cameraCurve, TransferBT709: cameraCurve, 2: cameraCurve, 6: cameraCurve, 14: cameraCurve, 15: cameraCurve,
		4: power(2.2), 5: power(2.8), 7: smpte240, 8: power(1),
		TransferSRGB:     {curveWithToe, curveArgs{gamma: 2.4, offset: 0.055010718947587, knee: 0.003041282560128, slope: 12.92}},
		TransferPQ:       {kind: curvePQ},
		TransferHLG:      {kind: curveHLG},
		TransferGamma18:  power(1.8),
		TransferGamma20:  power(2),
		TransferAdobeRGB: power(563.0 / 256),
	}
)

// gamut holds the x, y of red, green, blue and white.
type gamut [4][2]float64

var (
	d65         = [2]float64{0.3127, 0.3290}
	illuminantC = [2]float64{0.310, 0.316}

	gamuts = map[Primaries]gamut{
		PrimariesBT709:    {{0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}, d65},
		4:                 {{0.67, 0.33}, {0.21, 0.71}, {0.14, 0.08}, illuminantC},
		5:                 {{0.64, 0.33}, {0.29, 0.60}, {0.15, 0.06}, d65},
		6:                 {{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, d65},
		7:                 {{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}, d65},
		8:                 {{0.681, 0.319}, {0.243, 0.692}, {0.145, 0.049}, illuminantC},
		PrimariesBT2020:   {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, d65},
		10:                {{1, 0}, {0, 1}, {0, 0}, {1.0 / 3, 1.0 / 3}},
		11:                {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, {0.314, 0.351}},
		12:                {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}, d65},
		22:                {{0.630, 0.340}, {0.295, 0.605}, {0.155, 0.077}, d65},
		PrimariesAdobeRGB: {{0.64, 0.33}, {0.21, 0.71}, {0.15, 0.06}, d65},
	}

	bradford = affine{{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}
)

// toCones maps linear RGB to Bradford's cone responses, scaled so that the gamut's white is 1, 1, 1.
func (g gamut) toCones() affine {
	var xyz affine
	for i, p := range g[:3] {
		xyz[0][i], xyz[1][i], xyz[2][i] = p[0], p[1], 1-p[0]-p[1]
	}
	white := vector{g[3][0], g[3][1], 1 - g[3][0] - g[3][1]}
	return diagonal(xyz.inverse().apply(white), vector{}).then(xyz).then(bradford).then(diagonal(bradford.apply(white), vector{}).inverse())
}

func (g gamut) to(other gamut) affine {
	if g == other {
		return identity
	}
	return g.toCones().then(other.toCones().inverse())
}

func (c Colour) isHDR() bool { return c.Transfer == TransferPQ || c.Transfer == TransferHLG }

func (c Colour) primaries() Primaries {
	switch {
	case c.Primaries != 0 && c.Primaries != 2:
		return c.Primaries
	case c.isHDR():
		return PrimariesBT2020
	}
	return PrimariesBT709
}

// fullSignal is the light of the largest code, in nits.
func (c Colour) fullSignal() float64 {
	switch c.Transfer {
	case TransferPQ:
		return pqPeak
	case TransferHLG:
		return hlgPeak
	}
	return sdrWhite
}

// light is how a picture's signal stands for light: its transfer function and its gamut.
type light struct {
	curve curve
	gamut gamut
}

func (c Colour) light(besideHDR bool) (light, error) {
	transfer, known := curves[c.Transfer]
	if !known {
		return light{}, fmt.Errorf("transfer function %d of H.273 cannot be converted: give both sides the same one", c.Transfer)
	}
	g, known := gamuts[c.primaries()]
	if !known {
		return light{}, fmt.Errorf("colour primaries %d of H.273 cannot be converted: give both sides the same ones", c.Primaries)
	}
	if besideHDR && (transfer == cameraCurve || transfer == smpte240) {
		transfer = bt1886
	}
	return light{transfer, g}, nil
}

// lightCode selects the steps of change_light. The zero value leaves the light alone.
type lightCode struct {
	decode, encode curveKind
	tone           ToneMapping // ToneAuto for none
}

// ChangesLight reports whether going from one colour to another takes more than a matrix and a range.
func (o Options) ChangesLight(in, out Colour) bool {
	code, _, err := planLight(in, out, o)
	return err != nil || code != lightCode{}
}

// remapsPrimaries reports whether an SDR picture is converted to the output's gamut. That is done in linear light, so
// RemapWideGamut alone does not ask for it when the input's transfer function is one that we cannot decode.
func (o Options) remapsPrimaries(in, out Colour) bool {
	_, decodable := curves[in.Transfer]
	return o.RemapPrimaries || o.RemapWideGamut && decodable && (in.Primaries.Wide() || out.Primaries.Wide())
}

// peak is the brightest light of an input, in nits.
func (o Options) peak(in Colour) float64 {
	switch in.Transfer {
	case TransferPQ:
		return min(cmp.Or(o.SourcePeak, in.PeakNits, usualPeak), pqPeak)
	case TransferHLG:
		return min(cmp.Or(o.SourcePeak, hlgPeak), hlgPeak)
	}
	return sdrWhite
}

func planLight(in, out Colour, o Options) (lightCode, lightArgs, error) {
	hdr := in.isHDR() || out.isHDR()
	if !hdr && !o.RemapTransfer {
		out.Transfer = in.Transfer
	}
	if !hdr && !o.remapsPrimaries(in, out) {
		out.Primaries = in.Primaries
	}
	if in.Transfer == out.Transfer && in.primaries() == out.primaries() {
		return lightCode{}, lightArgs{}, nil
	}
	from, errFrom := in.light(hdr)
	to, errTo := out.light(hdr)
	if err := cmp.Or(errFrom, errTo); err != nil || from == to {
		return lightCode{}, lightArgs{}, err
	}

	peak, room := o.peak(in), out.fullSignal()
	if !(peak > 0) {
		return lightCode{}, lightArgs{}, fmt.Errorf("a peak of %v nits is not a level of light: give a positive one, or 0 for the default", peak)
	}
	code := lightCode{decode: from.curve.kind, encode: to.curve.kind}
	args := lightArgs{decode: from.curve.args, encode: to.curve.args, gain: float32(in.fullSignal() / room), peak: float32(peak / room)}
	for i, row := range from.gamut.to(to.gamut).args() {
		args.gamut[i] = [3]float32(row[:3])
	}
	if peak > room {
		code.tone = cmp.Or(o.ToneMapping, ToneBT2390)
		args.tone = toneArgs(code.tone, peak, room)
	}
	return code, args, nil
}

// toneArgs gives the constants of tone_factor.
func toneArgs(t ToneMapping, peak, room float64) [4]float32 {
	if t == ToneHable {
		x := peak / room
		return [4]float32{float32((x*(0.15*x+0.5) + 0.06) / (x * (0.14*x + 1.0/60)))}
	}
	top := encodePQ(peak)
	knee := 1.5*encodePQ(room) - 0.5*top
	return [4]float32{float32(knee), float32(top), float32(1 / (3 * (top - knee) * (top - knee))), float32(pqPeak / room)}
}

func encodePQ(nits float64) float64 {
	y := math.Pow(nits/pqPeak, 2610.0/16384)
	return math.Pow((3424.0/4096+2413.0/128*y)/(1+2392.0/128*y), 2523.0/32)
}

func encodeHLG(scene float64) float64 {
	if scene <= 1.0/12 {
		return math.Sqrt(3 * scene)
	}
	return 0.17883277*math.Log(12*scene-0.28466892) + 0.55991073
}

// paint converts an SDR colour to the picture's components and alpha, each from 0 to 1, as a kernel stores them.
func (s side) paint(c ARGB) [4]float32 {
	rgb := vector{float64(c>>16&0xff) / 255, float64(c>>8&0xff) / 255, float64(c&0xff) / 255}
	if s.Colour.isHDR() {
		rgb = sdrInHDR(rgb, s.Colour)
	}
	v := s.writeRGB().apply(rgb)
	unit := func(x float64) float32 { return float32(min(max(x, 0), 1)) }
	return [4]float32{unit(v[0]), unit(v[1]), unit(v[2]), float32(c>>24) / 255}
}

func sdrInHDR(rgb vector, hdr Colour) vector {
	for i, v := range rgb {
		rgb[i] = sdrWhite * math.Pow(v, float64(bt1886.args.gamma))
	}
	if g, known := gamuts[hdr.primaries()]; known {
		rgb = gamuts[PrimariesBT709].to(g).apply(rgb)
	}
	luminance := max((0.2627*rgb[0]+0.6780*rgb[1]+0.0593*rgb[2])/hlgPeak, 1e-20)
	for i, nits := range rgb {
		if nits = max(nits, 0); hdr.Transfer == TransferPQ {
			rgb[i] = encodePQ(nits)
		} else {
			rgb[i] = encodeHLG(nits / hlgPeak * math.Pow(luminance, 1/1.2-1))
		}
	}
	return rgb
}
