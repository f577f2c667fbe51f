package bench

import (
	"fmt"
	"html"
	"strings"
)

// chart draws a bar for each line that is timed against someone else's work. Long bars are cut short.
func (r report) chart() string {
	const width, left, top, step, unit, longest = 960, 420, 64, 24, 76.0, 6.0
	x := func(ratio float64) float64 { return left + unit*min(ratio, longest) }
	var bars strings.Builder
	y := top
	for _, line := range r.Results {
		ratio, ok := line.ratio()
		if !ok || line.Detail || strings.HasPrefix(line.Peers[0].Name, "ours") {
			continue
		}
		colour := "#2b7bba"
		if ratio < 1 {
			colour = "#e08a1e"
		}
		fmt.Fprintf(&bars, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-8, y+13, html.EscapeString(line.ID+": "+line.Work))
		fmt.Fprintf(&bars, `<rect x="%d" y="%d" width="%.1f" height="17" fill="%s"/>`, left, y, x(ratio)-left, colour)
		fmt.Fprintf(&bars, `<text x="%.1f" y="%d">%.2f×</text>`+"\n", x(ratio)+6, y+13, ratio)
		y += step
	}
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="11" fill="#111">`+"\n", width, y+28)
	b.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	fmt.Fprintf(&b, `<text x="16" y="24" font-size="15" font-weight="bold">Times better than the best peer, on %s</text>`+"\n", html.EscapeString(strings.TrimPrefix(r.Device+"; "+r.Processor, "; ")))
	b.WriteString(`<text x="16" y="44">Blue rows are ahead of their best peer, and orange ones behind it.</text>` + "\n")
	for ratio := 0.0; ratio <= longest; ratio++ {
		fmt.Fprintf(&b, `<path d="M%.1f %dV%d" stroke="#ddd"/><text x="%.1[1]f" y="%[4]d" text-anchor="middle">%g×</text>`+"\n", x(ratio), top-6, y, y+16, ratio)
	}
	return b.String() + bars.String() + "</svg>\n"
}
