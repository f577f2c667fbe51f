package lut

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gstgpu/gstgpu/convert"
)

// This file reads the .cube format, with both Adobe's keywords and Resolve's.

// The limits on a file.
const (
	maxCurvePoints   = 65536
	maxLatticePoints = 129
	maxFileBytes     = 256 << 20
)

// cube is a file's curves and its lattice. It may lack either, which then has no points.
type cube struct{ curves, lattice table }

type table struct {
	points int
	// low and high are the colours of the first point and the last.
	low, high [3]float64
	values    *convert.Table
}

// UnmarshalText reads the file at a path.
func (c *cube) UnmarshalText(path []byte) error {
	// Opening a FIFO would wait for a writer.
	if info, err := os.Stat(string(path)); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes) {
		return fmt.Errorf("%s is not a regular file of at most %d MiB", path, maxFileBytes>>20)
	}
	f, err := os.Open(string(path))
	if err != nil {
		return err
	}
	defer f.Close()
	var line int
	if *c, line, err = parse(f); err != nil {
		return fmt.Errorf("%s:%d: %w", path, line, err)
	}
	return nil
}

type parser struct {
	cube
	// domain holds the values of DOMAIN_MIN and DOMAIN_MAX. They apply to the curves if there are any, and otherwise to the
	// lattice.
	domain                      table
	videoRangeIn, videoRangeOut bool
	rows                        [][4]float32
}

// lines splits at CRLF, LF or CR.
func lines(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// parse gives the number of the line that is at fault along with an error.
func parse(r io.Reader) (_ cube, line int, err error) {
	unit := table{high: [3]float64{1, 1, 1}}
	p := parser{cube: cube{unit, unit}, domain: unit}
	scanner := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	scanner.Split(lines)
	for scanner.Scan() {
		line++
		text, _, _ := strings.Cut(scanner.Text(), "#")
		if words := strings.Fields(text); len(words) > 0 {
			if err := p.line(words); err != nil {
				return cube{}, line, err
			}
		}
	}
	if err = scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		err = errors.New("the line is longer than 64 KiB: this is not a .cube file")
	}
	if err != nil {
		return cube{}, line + 1, err
	}
	c, err := p.finish()
	return c, max(line, 1), err
}

func (p *parser) wanted() int {
	return p.curves.points + p.lattice.points*p.lattice.points*p.lattice.points
}

func (p *parser) line(words []string) error {
	if c := words[0][0]; c >= '0' && c <= '9' || c == '-' || c == '+' || c == '.' {
		return p.row(words)
	}
	keyword, values := strings.ToUpper(words[0]), words[1:]
	switch keyword {
	case "TITLE":
	case "LUT_1D_SIZE":
		return p.size(&p.curves, keyword, values, maxCurvePoints)
	case "LUT_3D_SIZE":
		return p.size(&p.lattice, keyword, values, maxLatticePoints)
	case "DOMAIN_MIN":
		return readNumbers(p.domain.low[:], keyword, values)
	case "DOMAIN_MAX":
		return readNumbers(p.domain.high[:], keyword, values)
	case "LUT_1D_INPUT_RANGE":
		return p.curves.readRange(keyword, values)
	case "LUT_3D_INPUT_RANGE":
		return p.lattice.readRange(keyword, values)
	case "LUT_IN_VIDEO_RANGE":
		p.videoRangeIn = true
	case "LUT_OUT_VIDEO_RANGE":
		p.videoRangeOut = true
	default:
		return fmt.Errorf("%.40q is neither a number nor a keyword of the .cube format", words[0])
	}
	return nil
}

func (p *parser) size(t *table, keyword string, values []string, most int) error {
	points, err := strconv.Atoi(strings.Join(values, " "))
	switch {
	case t.points > 0 || len(p.rows) > 0:
		return fmt.Errorf("%s must come once, before the colours", keyword)
	case err != nil || points < 2 || points > most:
		return fmt.Errorf("%s is %.40q: it must be a whole number from 2 to %d", keyword, strings.Join(values, " "), most)
	}
	t.points = points
	return nil
}

func (t *table) readRange(keyword string, values []string) error {
	var ends [2]float64
	err := readNumbers(ends[:], keyword, values)
	t.low, t.high = [3]float64{ends[0], ends[0], ends[0]}, [3]float64{ends[1], ends[1], ends[1]}
	return err
}

func readNumbers(to []float64, what string, words []string) error {
	if len(words) != len(to) {
		return fmt.Errorf("%s takes %d numbers, and has %d", what, len(to), len(words))
	}
	for i, word := range words {
		v, err := strconv.ParseFloat(word, 64)
		if err != nil || !(math.Abs(v) <= 1e37) {
			return fmt.Errorf("%.40q is not a finite number such as 0.25", word)
		}
		to[i] = v
	}
	return nil
}

func (p *parser) row(words []string) error {
	switch p.wanted() {
	case 0:
		return errors.New("a colour comes before LUT_1D_SIZE or LUT_3D_SIZE")
	case len(p.rows):
		return fmt.Errorf("there are more than the %d colours that the size calls for", len(p.rows))
	}
	var rgb [3]float64
	err := readNumbers(rgb[:], "a colour", words)
	p.rows = append(p.rows, [4]float32{float32(rgb[0]), float32(rgb[1]), float32(rgb[2])})
	return err
}

// Black and white in video range, as shares of all 10-bit codes.
const videoBlack, videoWhite = 64.0 / 1023, 940.0 / 1023

func (p *parser) finish() (cube, error) {
	switch {
	case p.wanted() == 0:
		return cube{}, errors.New("there is no LUT_1D_SIZE or LUT_3D_SIZE: this is not a .cube file")
	case len(p.rows) < p.wanted():
		return cube{}, fmt.Errorf("the file ends after %d colours, and its size calls for %d", len(p.rows), p.wanted())
	}
	first, lastRows := &p.curves, p.rows[p.curves.points:]
	if p.curves.points == 0 {
		first = &p.lattice
	} else if p.lattice.points == 0 {
		lastRows = p.rows
	}
	if p.domain.low != [3]float64{} || p.domain.high != [3]float64{1, 1, 1} {
		first.low, first.high = p.domain.low, p.domain.high
	}
	for c := range 3 {
		if p.videoRangeIn {
			first.low[c], first.high[c] = fromVideoRange(first.low[c]), fromVideoRange(first.high[c])
		}
		for i := 0; p.videoRangeOut && i < len(lastRows); i++ {
			lastRows[i][c] = float32(fromVideoRange(float64(lastRows[i][c])))
		}
		const narrowest = 1e-20
		if min(p.curves.high[c]-p.curves.low[c], p.lattice.high[c]-p.lattice.low[c]) < narrowest {
			return cube{}, errors.New("the domain's or input range's maximum must be above its minimum")
		}
	}
	p.curves.values, p.lattice.values = convert.NewTable(p.rows[:p.curves.points]), convert.NewTable(p.rows[p.curves.points:])
	return p.cube, nil
}

func fromVideoRange(v float64) float64 { return (v - videoBlack) / (videoWhite - videoBlack) }
