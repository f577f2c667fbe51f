package gpuinfer

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gstgpu/gstgpu/internal/kerneltext"
	"github.com/gstgpu/gstgpu/internal/report"
)

const maxLabelsBytes = 16 << 20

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
	if text = strings.TrimRight(text, " \t\n"); err == nil && text == "" {
		err = fmt.Errorf("%s is empty: give it a line for each class", path)
	}
	names := strings.Split(text, "\n")
	for i, name := range names {
		if names[i] = strings.TrimSpace(name); !utf8.ValidString(name) {
			return nil, report.Settings.Wrap(fmt.Errorf("line %d of %s is not UTF-8: save it as that", i+1, path))
		}
	}
	return names, report.Settings.Wrap(err)
}

// of names a class, when the file starts with class first. A class with no name goes by its number.
func (l labels) of(class, first int) (string, error) {
	switch i := class - first; {
	case l != nil && i >= len(l):
		return "", fmt.Errorf("it found class %d, but the labels file has only %d lines", class, len(l))
	case l != nil && l[i] != "":
		return l[i], nil
	}
	return strconv.Itoa(class), nil
}
