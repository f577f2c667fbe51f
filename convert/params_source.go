package convert

import (
	"cmp"
	"fmt"
	"slices"
)

// This file writes what a user's kernel sees of its members and totals.

// inputMember is the member through which component and measure read their input.
const inputMember = "gstgpu_in"

// membersSource declares Params, and gstgpu_params_of, which fills a Params from the arguments. Its text goes after
// kernel/user_image.h. For a kernel that reads codes, gstgpu_params_at also tells each picture which column the kernel is called
// for.
func (u *kernelUse) membersSource() string {
	var t, fields, assignments text
	var formats []sitedLayout
	for _, p := range u.params {
		fields.line(map[bool]string{false: "  float ", true: "  double "}[p.needsDouble()], p.Name, ";")
		assignments.linef("  gstgpu_p.%s = gstgpu_from->%[1]s;", p.Name)
	}
	for _, m := range u.members {
		kind, value := m.Value.cType(), "gstgpu_from->"+m.Name
		switch _, isVector := m.Value.(Vector); {
		case m.isPicture() && u.access == planesAccess:
			kind, value = "Frame", "gstgpu_frame_of(&"+value+")"
		case m.isPicture():
			// Pictures of one format share its description, so that a kernel can choose between them at no cost.
			format := m.picture.sitedLayout()
			if !slices.Contains(formats, format) {
				t.linef("GSTGPU_TABLE gstgpu_Format gstgpu_format_%d = %s;", len(formats), format.initialiser(format.has))
				formats = append(formats, format)
			}
			value = fmt.Sprintf("gstgpu_image_of(&gstgpu_format_%d, &%s, /* rgb */ %d, /* same_grid */ %d)",
				slices.Index(formats, format), value, flag(format.model == modelRGB), flag(u.access.readsCodes() && u.sharesGrid(m.picture)))
		case m.table != nil:
			kind = "const " + kind + " *"
			fields.line("  int ", m.Name, "_count;")
			assignments.linef("  gstgpu_p.%s_count = %s_count;", m.Name, value)
			value = "(" + kind + ")" + value
		case isVector:
			value = fmt.Sprintf("make_float4(%s[0], %[1]s[1], %[1]s[2], %[1]s[3])", value)
		}
		fields.line("  ", kind, " ", m.Name, ";")
		assignments.line("  gstgpu_p.", m.Name, " = ", value, ";")
	}
	// Pictures on the kernel's own grid all take their size from the first of them, so that the compiler knows the sizes are
	// equal.
	first := ""
	for _, m := range u.members {
		if m.isPicture() && u.access.readsCodes() && u.sharesGrid(m.picture) {
			first = cmp.Or(first, m.Name)
			assignments.linef("  gstgpu_p.%s.width = gstgpu_from->%s.width, gstgpu_p.%[1]s.height = gstgpu_from->%[2]s.height;", m.Name, first)
		}
	}
	t.line("typedef struct {\n", fields.String(), "} Params;")
	t.line("GSTGPU_INLINE Params gstgpu_params_of(const GSTGPU_ARGUMENTS *gstgpu_from) {\n  Params gstgpu_p;\n", assignments.String(), "  return gstgpu_p;\n}")
	if u.access.readsCodes() {
		t.line("GSTGPU_INLINE Params gstgpu_params_at(const GSTGPU_ARGUMENTS *gstgpu_from, int gstgpu_x, int gstgpu_chroma, int gstgpu_chroma_x) {")
		t.line("  Params gstgpu_p = gstgpu_params_of(gstgpu_from);")
		for _, m := range u.members {
			if m.isPicture() {
				t.line("  gstgpu_stand_at(&gstgpu_p.", m.Name, ", gstgpu_x, gstgpu_chroma, gstgpu_chroma_x);")
			}
		}
		t.line("  return gstgpu_p;\n}")
	}
	if u.access == measureAccess {
		t.totals(u.totals)
	}
	return t.String()
}

// sharesGrid reports whether p has the same size and subsampling as the picture that the kernel is called for.
func (u *kernelUse) sharesGrid(p side) bool {
	return p.bounds() == u.grid.bounds() && p.sub == u.grid.sub
}

// totals declares Totals, and the functions that fill one from a thread's numbers and bins, and put the numbers back.
func (t *text) totals(totals []Total) {
	var fields, load, save text
	numbers, bins := 0, 0
	for _, total := range totals {
		kind, length := "float", ""
		if total.Kind == Histogram {
			kind = "Histogram"
		}
		if total.Length > 0 {
			length = fmt.Sprintf("[%d]", total.Length)
		}
		fields.line("  ", kind, " ", total.Name, length, ";")
		for i := range max(total.Length, 1) {
			field := "gstgpu_t->" + total.Name
			if total.Length > 0 {
				field += fmt.Sprintf("[%d]", i)
			}
			if total.Kind == Histogram {
				load.linef("  %s.gstgpu_bins = gstgpu_bins + %d, %[1]s.gstgpu_count = %[3]d;", field, bins, total.Bins)
				bins += total.Bins
				continue
			}
			load.linef("  %s = gstgpu_numbers[%d * GSTGPU_LANES];", field, numbers)
			save.linef("  gstgpu_numbers[%d * GSTGPU_LANES] = %s;", numbers, field)
			numbers++
		}
	}
	t.line("typedef struct {\n", fields.String(), "} Totals;")
	t.line("GSTGPU_INLINE void gstgpu_load_totals(Totals *gstgpu_t, const float *gstgpu_numbers, unsigned *gstgpu_bins) {\n", load.String(), "}")
	t.line("GSTGPU_INLINE void gstgpu_save_totals(const Totals *gstgpu_t, float *gstgpu_numbers) {\n", save.String(), "}")
}
