package bench

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

var columns = []string{"Row", "Work", "Unit", "Ours", "Peers", "Ratio", "Target", "Verdict", "Floor", "Floor / ours", "Of copy bandwidth"}

// number keeps three figures, and every whole one.
func number(v float64) string {
	decimals := 0
	switch {
	case v == float64(int(v)) || v >= 100:
	case v >= 10:
		decimals = 1
	default:
		decimals = 2
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

func (f figure) String() string {
	if !f.ok() {
		return "failed"
	}
	text := number(f.median())
	if len(f.Samples) > 1 {
		text += fmt.Sprintf(" ±%.0f%%", 50*f.spread())
	}
	if cpu := f.onProcessor(); cpu.ok() {
		text += ", CPU " + number(cpu.median())
	}
	return text
}

// cells follow columns.
func (r result) cells() []string {
	var peers []string
	for _, p := range r.Peers {
		peers = append(peers, p.Name+" "+p.String())
	}
	for _, p := range r.Beside {
		peers = append(peers, "("+p.Name+" "+p.String()+")")
	}
	var ratio, floor string
	if x, ok := r.ratio(); ok && r.Target.AtMost == nil {
		ratio = fmt.Sprintf("%.2f×", x)
	}
	if r.Floor > 0 {
		floor = number(r.Floor)
	}
	share := func(of float64) string {
		if of == 0 || !r.Ours.ok() {
			return ""
		}
		return fmt.Sprintf("%.0f%%", 100*of/r.Ours.median())
	}
	return []string{
		r.ID, r.Work, r.Unit, r.Ours.String(), strings.Join(peers, "; "), ratio,
		r.Target.String(), string(r.verdict()), floor, share(r.Floor), share(r.Copy),
	}
}

// remarks gives the contenders' errors and warnings.
func (r result) remarks() (lines []string) {
	for _, f := range slices.Concat([]figure{r.Ours}, r.Peers, r.Beside) {
		if text := strings.Join(strings.Fields(f.Error+" "+f.Warning), " "); text != "" {
			lines = append(lines, fmt.Sprintf("%s, %s: %s", r.ID, f.Name, text))
		}
	}
	return lines
}

func (r report) hardware() string {
	text := r.Processor
	if r.Device != "" {
		text = r.Device + "; " + text
	}
	if c := r.Ceilings; c.Copy > 0 {
		text += fmt.Sprintf(". Copy %.0f GB/s, pinned upload %.1f GB/s, pinned download %.1f GB/s, an empty launch %.1f µs",
			c.Copy/1e3, c.Upload/1e3, c.Download/1e3, c.LaunchMicros)
	}
	return text + "."
}

// printLine shows a result as it comes, without the columns that it leaves empty.
func printLine(w io.Writer, r result) {
	c := r.cells()
	line := fmt.Sprintf("%-14s %-58s %-21s %-11s %7s %-11s", c[0], c[1], c[3], c[2], c[5], c[7])
	for _, part := range [][2]string{{"target %s", c[6]}, {"%s", c[4]}, {"floor %s", c[8]}, {"floor/ours %s", c[9]}, {"%s of copy bandwidth", c[10]}} {
		if part[1] != "" {
			line += " | " + fmt.Sprintf(part[0], part[1])
		}
	}
	fmt.Fprintln(w, line)
	for _, remark := range r.remarks() {
		fmt.Fprintln(w, "    !", remark)
	}
}

func (r report) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "`%s` on %s\n", r.Command, r.hardware())
	line := func(cells []string) { fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | ")) }
	table := func(detail bool) {
		b.WriteString("\n")
		line(columns)
		line(slices.Repeat([]string{"---"}, len(columns)))
		var remarks []string
		for _, result := range r.Results {
			if result.Detail == detail {
				line(result.cells())
				remarks = append(remarks, result.remarks()...)
			}
		}
		if len(remarks) > 0 {
			fmt.Fprintf(&b, "\n- %s\n", strings.Join(remarks, "\n- "))
		}
	}
	table(false)
	if slices.ContainsFunc(r.Results, func(r result) bool { return r.Detail }) {
		b.WriteString("\n<details><summary>Each case</summary>\n")
		table(true)
		b.WriteString("\n</details>\n")
	}
	return b.String()
}
