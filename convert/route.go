package convert

import "image"

// route maps the coordinates of a path: it works out the windows that each output sample has in the input.
type route struct {
	in, out side
	*path
	kind *kind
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

// mappings gives how a pass's components are mapped to the output, along the input's horizontal and vertical axes.
func (r route) mappings(pass int, field int) (x, y mapping) {
	from := r.in.subOf(pass)
	to, _ := r.kind.target(pass)
	in, out := r.in.Colour, r.out.Colour
	x = mapping{crop: across(r.crop), into: across(r.into), from: grid{from.x, in.CositedX, wholeFrame}, to: grid{to.x, out.CositedX, wholeFrame}}
	y = mapping{crop: down(r.crop), into: down(r.into), from: grid{from.y, in.CositedY, r.inputField(field)}, to: grid{to.y, out.CositedY, field}}
	if r.turn.SwapsAxes() {
		x.into, x.to, y.into, y.to = y.into, y.to, x.into, x.to
	}
	x.flip, y.flip = r.turn.flips()
	x.sameSiting = in.CositedX == out.CositedX && in.CositedY == out.CositedY
	y.sameSiting = x.sameSiting && field == wholeFrame
	return x, y
}

// byFields reports whether fields would be mixed unless each is converted on its own. A user's kernel sees whole frames.
func (r route) byFields() bool {
	leastRows := 2 * max(2, r.in.sub.y, r.out.sub.y) // for a row of subsampled chroma in each field
	if !r.in.Interlaced || r.turn.SwapsAxes() || r.crop.Dy() < leastRows || r.into.Dy() < leastRows || r.kernels() != nil {
		return false
	}
	if r.crop.Dy() != r.into.Dy() || r.filter.blur > 0 {
		return true
	}
	_, chroma := r.mappings(1, wholeFrame)
	return !chroma.movesSamples() && (r.kind.readsChroma && r.in.sub.y > 1 || r.out.sub.y > 1)
}

// place gives the path's arguments for one field of the output, or all of it, and the part of the input that it reads.
func (r route) place(field int) (l layerArgs, from view) {
	for pass := range r.kind.passes() {
		x, y := r.mappings(pass, field)
		l.axes[pass] = [2]axisArgs{x.args(r.filter.options()), y.args(r.filter.options())}
	}
	seen := r.into.Intersect(r.out.bounds())
	if rows := down(seen).inField(field); !r.blend.hidden {
		l.into = rectOf(image.Rect(seen.Min.X, rows.from, seen.Max.X, rows.to))
	}
	l.width, l.swap = int32(r.crop.Max.X), flag(r.turn.SwapsAxes())
	l.op, l.alpha = int32(r.blend.operator), float32(r.blend.opacity)
	if r.blend.premultiplied {
		codes := r.in.toCodes()
		l.premultiplied, l.black = 1, [2]float32{float32(codes[0][3] / r.in.codes(0)), float32(codes[1][3] / r.in.codes(1))}
	}
	l.opaque = flag(r.blend.operator == Source || r.blend.opacity == 1 && !r.kind.keepsAlpha)
	return l, r.in.view(r.inputField(field))
}
