package lut

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const plain = "LUT_3D_SIZE 2\nDOMAIN_MAX 1 2 1\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 0.5\n"

func TestFilesAsEditorsSaveThemGiveTheSameTable(t *testing.T) {
	want, _, err := parse(strings.NewReader(plain))
	if err != nil || want.lattice.points != 2 || want.lattice.high[1] != 2 {
		t.Fatal(want, err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"), strings.TrimSpace(plain), wide,
		"# Made by \xe9\n\nTITLE \"Look #1, caf\xe9\"\n" + strings.ReplaceAll(plain, "\n", " # note\n\n"),
		strings.ReplaceAll(strings.ReplaceAll(plain, " ", "\t"), "\n", " \n  "), strings.Replace(plain, "0.5", "+5.0E-1", 1), strings.ToLower(plain),
	} {
		if got, line, err := parse(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: line %d: %v", text, line, err)
		}
	}
}

func TestBadFilesAreRefusedWithTheirLine(t *testing.T) {
	for _, c := range []struct {
		text, phrase string
		line         int
	}{
		{"", "no LUT_1D_SIZE", 1},
		{"# x\nLUT_3D_SIZE 130\n", "from 2 to 129", 2},
		{"LUT_1D_SIZE 65537\n", "from 2 to 65536", 1},
		{"0 0 0\n", "before LUT_1D_SIZE", 1},
		{plain + "1 1 1\n", "more than the 8", 11},
		{plain + "LUT_1D_SIZE 2\n", "before the colours", 11},
		{strings.TrimSuffix(plain, "1 1 0.5\n"), "ends after 7", 9},
		{strings.Replace(plain, "0.5", "0,5", 1), `"0,5" is not a finite number`, 10},
		{strings.Replace(plain, "0.5", "nan", 1), "not a finite number", 10},
		{strings.Replace(plain, "1 0 1\n", "1 0\n", 1), "takes 3 numbers, and has 2", 8},
		{strings.Replace(plain, "MAX 1 2", "MAX 1 0", 1), "above its minimum", 10},
		{"<xml>\n", "nor a keyword", 1},
		{strings.Repeat("1", 100000), "longer than 64 KiB", 1},
	} {
		if _, line, err := parse(strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.phrase) || line != c.line {
			t.Errorf("%.60q: line %d: %v", c.text, line, err)
		}
	}
}

// FuzzParse requires that whatever is accepted is safe to give the kernel.
func FuzzParse(f *testing.F) {
	f.Add([]byte(plain))
	f.Add([]byte("LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE -1 4\nLUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\r0 0 0\r\n1 1 1\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, line, err := parse(bytes.NewReader(data))
		if line < 1 || err == nil && c.curves.points+c.lattice.points < 2 {
			t.Fatal(c, line, err)
		}
		for _, part := range []table{c.curves, c.lattice} {
			values, scale, _, last := part.arguments()
			if values == nil || part.points > 0 && (last < 1 || !(min(scale[0], scale[1], scale[2]) >= 0)) {
				t.Fatal(part)
			}
		}
	})
}
