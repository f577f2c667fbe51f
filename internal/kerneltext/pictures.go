package kerneltext

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A parameter may be declared as a picture, rather than a number:
//
//	// param previous = earlier(1)
//	// param mask = input(0)
//	// param logo = picture(logo.png)

var pictureValue = regexp.MustCompile(`^(?:(earlier|input)\s*\(\s*([^)]*?)\s*\)|picture\s*\(\s*(?:"([^"]*)"|([^)]*?))\s*\))`)

// Limits on the numbers in those declarations.
const (
	maxEarlier = 64
	maxInput   = 7
)

// Frame is a parameter that stands for another video frame. If Earlier is above 0, it is the frame that many before the
// current one. Otherwise it is the frame of the element's extra input number Input.
type Frame struct {
	Name           string
	Earlier, Input int
}

// File is a parameter that is the picture in a file. The path may be empty.
type File struct{ Name, Path string }

// Pictures finds the declarations of pictures in clean source.
func Pictures(name, source string) (frames []Frame, files []File, err error) {
	for i, line := range strings.Split(anySpace.ReplaceAllString(source, " "), "\n") {
		declared := declaration.FindStringSubmatch(line)
		if declared == nil {
			continue
		}
		m := pictureValue.FindStringSubmatch(strings.TrimSpace(declared[2]))
		if m == nil {
			continue
		}
		switch n, bad := strconv.Atoi(m[2]); {
		case m[1] == "":
			files = append(files, File{declared[1], m[3] + m[4]})
		case m[1] == "earlier" && bad == nil && n >= 1 && n <= maxEarlier:
			frames = append(frames, Frame{Name: declared[1], Earlier: n})
		case m[1] == "input" && bad == nil && n >= 0 && n <= maxInput:
			frames = append(frames, Frame{Name: declared[1], Input: n})
		default:
			return nil, nil, fmt.Errorf("%s:%d: %s is neither earlier(1) to earlier(%d), nor input(0) to input(%d)", name, i+1, m[0], maxEarlier, maxInput)
		}
	}
	return frames, files, nil
}

var (
	component = regexp.MustCompile(`\bcomponent\s*\(\s*(?:const\s+)?Image\b`)
)

// IsComponent reports whether the source defines component rather than pixel or planes.
func IsComponent(source string) bool {
	code := Code(source)
	return component.MatchString(code) && !pixel.MatchString(code) && !IsRaw(source)
}

// Reads reports whether the source may read a field of that name.
func Reads(source, field string) bool {
	return regexp.MustCompile(`\.\s*` + regexp.QuoteMeta(field) + `\b`).MatchString(Code(source))
}
