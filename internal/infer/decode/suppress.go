package decode

import (
	"cmp"
	"slices"
)

// Suppress reduces one picture's candidates, in place, to at most limit of them, in falling order of score. As in
// torchvision's batched_nms, a box is dropped if it overlaps a better one of its class by more than iou.
func (l Layout) Suppress(candidates []Candidate, iou float64, limit int) []Candidate {
	slices.SortFunc(candidates, func(a, b Candidate) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Row, b.Row)) })
	kept := candidates[:0]
	for _, c := range candidates {
		if len(kept) == limit {
			break
		}
		hides := func(better Candidate) bool { return better.Class == c.Class && float64(overlap(better, c)) > iou }
		if l.Suppressed || !slices.ContainsFunc(kept, hides) {
			kept = append(kept, c)
		}
	}
	return kept
}

// overlap is the intersection over the union. The float32 conversions force each product to be rounded, where the compiler
// might otherwise fuse it with the addition that follows.
func overlap(a, b Candidate) float32 {
	area := func(c Candidate) float32 { return float32((c.X1 - c.X0) * (c.Y1 - c.Y0)) }
	width, height := min(a.X1, b.X1)-max(a.X0, b.X0), min(a.Y1, b.Y1)-max(a.Y0, b.Y0)
	if width <= 0 || height <= 0 {
		return 0
	}
	both := float32(width * height)
	return both / (area(a) + area(b) - both)
}
