package elements

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/picturefile"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Colour is a setting that is written 0xAARRGGBB. A kernel gets it as a float4 of red, green, blue and alpha.
type Colour uint32

// PictureFile is a setting that names a PNG or JPEG file, which is read each time that it is set. A kernel gets it as an
// Image, which is one clear pixel while there is no file.
type PictureFile struct{ table *convert.Table }

// UnmarshalText reads the file at a path.
func (p *PictureFile) UnmarshalText(path []byte) (err error) {
	p.table, err = picturefile.Load(string(path))
	return err
}

// watched wraps an element's settings, and reports text that a property could not parse: as an error when the stream starts,
// and after that as a warning.
type watched[S any] struct {
	element  *base.Element
	settings *object.Settings[S]
	started  bool
	warnedOf string
}

// load gives the settings to use from now on. Call it from Configure. The check may be nil.
func (w *watched[S]) load(check func(S) error) (now S, err error) {
	mistake, cause := w.settings.Mistake(), report.Settings
	if errors.Is(mistake, fs.ErrNotExist) {
		cause = report.NotFound
	}
	switch {
	case mistake == nil:
		w.warnedOf = ""
	case !w.started:
		return now, cause.Wrap(mistake)
	case mistake.Error() != w.warnedOf:
		w.warnedOf = mistake.Error()
		report.PostWarning(w.element.Ref(), cause.Wrap(fmt.Errorf("keeping the last good value: %w", mistake)))
	}
	if w.started = true; check == nil {
		return w.settings.Load(), nil
	}
	return base.Vet(w.element, w.settings, check)
}

func (w *watched[S]) stop() { w.started, w.warnedOf = false, "" }
