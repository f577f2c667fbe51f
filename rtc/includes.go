package rtc

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const byteOrderMark = "\ufeff"

var includeLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]`)

// readMarkedIncludes is for NVRTC, which refuses an included file that starts with a byte-order mark. If the
// program reaches one, every file that it reaches is given from memory, since a header in memory has no folder
// to find its neighbours in.
func (r *request) readMarkedIncludes(dirs []string) {
	found, marked := map[string]string{}, false
	var scan func(text string, search []string)
	scan = func(text string, search []string) {
		for _, match := range includeLine.FindAllStringSubmatch(text, -1) {
			name := match[1]
			if _, given := r.headers[name]; given || found[name] != "" {
				continue
			}
			for _, dir := range search {
				path := filepath.Join(dir, name)
				if data, err := os.ReadFile(path); err == nil {
					marked = marked || strings.HasPrefix(string(data), byteOrderMark)
					found[name] = "#line 1 " + cQuote(path) + "\n" + plainText(string(data))
					scan(found[name], slices.Concat([]string{filepath.Dir(path)}, dirs))
					break
				}
			}
		}
	}
	scan(r.source, dirs)
	for _, text := range r.headers {
		scan(text, dirs)
	}
	if marked {
		maps.Copy(r.headers, found)
	}
}
