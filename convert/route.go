package convert

import (
	"fmt"
	"image"
	"slices"
)

// route is the way from one input to a job's output.
type route struct {
	in, out side
	input   int
	options Options
	code    sourceCode
	colour  layerArgs // with only the colour and the source set
}

// addInput plans the colour of an input, and adds its kind to the job's code.
func (j *job) addInput(what string, p Picture) (*route, error) {
	in, err := newSide(what, p)
	if err != nil {
		return nil, err
	}
	out, o := j.out, j.options
	r := &route{in: in, out: out, input: len(j.in), options: o}
	c := sourceCode{sited: in.sited(), terms: matrixTerms(in.model, modelRGB)}
	if c.light, r.colour.light, err = planLight(in.Colour, out.Colour, o); err != nil {
		return nil, fmt.Errorf("%s: %w", what, err)
	}
	matrix := in.readRGB()
	switch {
	case c.light.decode != noCurve || j.code.mode.isEffect():
		r.colour.light.toOutput = out.writeRGB().args()
	case sameComponents(in, out):
		c.separate, c.terms, matrix = true, 0, in.read().then(out.write())
	default:
		c.terms, matrix = matrixTerms(in.model, out.model), matrix.then(out.writeRGB())
	}
	c.chroma = in.has(1) && (out.has(1) || !c.separate)
	c.alpha = in.has(alpha) && (out.has(alpha) || j.code.mode == modeMix || j.code.mode.isEffect())
	c.split = c.chroma && (in.sub != s444 || c.separate && out.sub != s444)
	c.repeat = o.fixedTaps() || c.split && c.separate && in.sub != s420 && (j.code.out.cositedX || j.code.out.cositedY)

	if !slices.Contains(j.code.sources, c) {
		j.code.sources = append(j.code.sources, c)
	}
	j.code.dither = j.code.dither || o.Dither && out.depth() < in.depth()
	j.in = append(j.in, in)
	r.code, r.colour.matrix, r.colour.source = c, matrix.args(), int32(slices.Index(j.code.sources, c))
	return r, nil
}

func (s side) bounds() image.Rectangle { return image.Rect(0, 0, s.Width, s.Height) }

// part checks a rectangle of the side, whose zero value stands for all of it.
func (s side) part(what string, r image.Rectangle) (image.Rectangle, error) {
	if r == (image.Rectangle{}) {
		return s.bounds(), nil
	}
	if r.Empty() || !r.In(s.bounds()) {
		return r, fmt.Errorf("%s %v must hold at least one pixel and lie inside the %dx%d picture", what, r, s.Width, s.Height)
	}
	return r, nil
}

// geometry is which pixels go where.
type geometry struct {
	crop, into image.Rectangle
	turn       Turn
}

func across(r image.Rectangle) span { return span{r.Min.X, r.Max.X} }
func down(r image.Rectangle) span   { return span{r.Min.Y, r.Max.Y} }

// flips reports which of the input's axes the turn reverses.
func (t Turn) flips() (x, y bool) {
	return t == FlipHorizontal || t == Rotate180 || t == Rotate270 || t == Transverse,
		t == FlipVertical || t == Rotate180 || t == Rotate90 || t == Transverse
}

// inputField is the field of the input whose rows become a field of the output.
func (g geometry) inputField(field int) int {
	if field == wholeFrame {
		return wholeFrame
	}
	if _, flip := g.turn.flips(); flip {
		return (g.crop.Max.Y - 1 + g.into.Min.Y + field) & 1
	}
	return (g.crop.Min.Y + g.into.Min.Y + field) & 1
}

// mappings gives the ways of a pass's components across and down the input.
func (r *route) mappings(pass int, g geometry, field int) (x, y mapping) {
	from, to := r.in.subOf(pass), s444
	if r.code.separate {
		to = r.out.subOf(pass)
	}
	in, out := r.in.Colour, r.out.Colour
	x = mapping{crop: across(g.crop), into: across(g.into), from: grid{from.x, in.CositedX, wholeFrame}, to: grid{to.x, out.CositedX, wholeFrame}}
	y = mapping{crop: down(g.crop), into: down(g.into), from: grid{from.y, in.CositedY, g.inputField(field)}, to: grid{to.y, out.CositedY, field}}
	if g.turn.SwapsAxes() {
		x.into, x.to, y.into, y.to = y.into, y.to, x.into, x.to
	}
	x.flip, y.flip = g.turn.flips()
	x.sameSiting = in.CositedX == out.CositedX && in.CositedY == out.CositedY
	y.sameSiting = x.sameSiting && field == wholeFrame
	return x, y
}

// byFields reports whether fields would be mixed unless each is converted on its own.
func (r *route) byFields(g geometry) bool {
	const leastRows = 4 // for a row of 4:2:0 chroma in each field
	if !r.in.Interlaced || g.turn.SwapsAxes() || g.crop.Dy() < leastRows || g.into.Dy() < leastRows {
		return false
	}
	if g.crop.Dy() != g.into.Dy() {
		return true
	}
	_, chroma := r.mappings(1, g, wholeFrame)
	return !chroma.movesSamples() && (r.code.chroma && r.in.sub.y > 1 || r.out.sub.y > 1)
}

// place adds the input to a step as a layer that replaces what is under it.
func (r *route) place(s *step, g geometry) *layerArgs {
	field := s.out.field
	l := r.colour
	for pass := range r.code.passes() {
		x, y := r.mappings(pass, g, field)
		l.axes[pass] = [2]axisArgs{x.args(r.options), y.args(r.options)}
	}
	l.into = rectOf(g.into.Intersect(r.out.bounds()))
	rows := span{int(l.into.y0), int(l.into.y1)}.inField(field)
	l.into.y0, l.into.y1 = int32(rows.from), int32(rows.to)
	l.width, l.swap, l.op, l.opaque, l.alpha = int32(g.crop.Max.X), flag(g.turn.SwapsAxes()), int32(Source), 1, 1
	s.addLayer(l, feed{r.input, r.in.view(g.inputField(field))})
	return &s.layers[len(s.layers)-1]
}
