package gpuinfer

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/kerneltext"
	"github.com/gstgpu/gstgpu/internal/report"
)

// The limits on a labels file, and on one of its lines.
const (
	maxLabelsBytes = 16 << 20
	maxLabelBytes  = 1024
)

// labels are the names of a model's classes.
type labels []string

// readLabels gives none for an empty path.
func readLabels(path string) (labels, error) {
	if path == "" {
		return nil, nil
	}
	names, err := parseLabels(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the labels: %w", err)
	}
	return names, nil
}

func parseLabels(path string) (labels, error) {
	info, err := statFile(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > maxLabelsBytes {
		return nil, report.Settings.Wrap(fmt.Errorf("%s is larger than the limit of %d MiB", path, maxLabelsBytes>>20))
	}
	bytes, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := kerneltext.Clean(path, string(bytes))
	if err != nil {
		return nil, report.Settings.Wrap(err)
	}
	names, err := splitLabels(path, strings.TrimRightFunc(text, unicode.IsSpace))
	return names, report.Settings.Wrap(err)
}

func splitLabels(path, text string) (names labels, err error) {
	if text == "" {
		return nil, fmt.Errorf("%s is empty: give it a line for each class", path)
	}
	for line := range strings.Lines(text) {
		name := strings.TrimSpace(line)
		switch names = append(names, name); {
		case len(names) > decode.MaxClasses:
			return nil, fmt.Errorf("%s has more lines than the limit of %d classes", path, decode.MaxClasses)
		case len(name) > maxLabelBytes:
			return nil, fmt.Errorf("line %d of %s is longer than the limit of %d bytes: give each class a line of its own", len(names), path, maxLabelBytes)
		case !utf8.ValidString(name):
			return nil, fmt.Errorf("line %d of %s is not UTF-8: save it as that", len(names), path)
		}
	}
	return names, nil
}

// of returns the name of a class. first is the number of the class on the file's first line. A class with no name goes by its
// number.
func (l labels) of(class, first int) (string, error) {
	switch i := class - first; {
	case class >= decode.MaxClasses:
		return "", fmt.Errorf("it found class %d, and the limit is %d classes", class, decode.MaxClasses)
	case l != nil && i >= len(l):
		return "", fmt.Errorf("it found class %d, but the labels file has only %d lines", class, len(l))
	case l != nil && l[i] != "":
		return l[i], nil
	}
	return strconv.Itoa(class), nil
}
