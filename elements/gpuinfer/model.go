package gpuinfer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/internal/infer/batch"
	"github.com/gstgpu/gstgpu/internal/infer/hosted"
	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/internal/infer/onnx"
	"github.com/gstgpu/gstgpu/internal/report"
)

// appPrefix starts the name of a model that the application hosts.
const appPrefix = "app:"

// source finds the model that the settings name.
func (s *startSettings) source() (batch.Source, error) {
	if name, ok := strings.CutPrefix(s.Model, appPrefix); ok {
		found, err := hosted.Find(name)
		if err != nil {
			return batch.Source{}, report.NotFound.Wrap(err)
		}
		return batch.Source{Identity: fmt.Sprint(s.Model, found.Identity()), Load: found.Load}, nil
	}
	info, err := statFile(s.Model)
	if err != nil {
		return batch.Source{}, err
	}
	absolute, errAbs := filepath.Abs(s.Model)
	resolved, errLinks := filepath.EvalSymlinks(absolute)
	provider := s.Provider
	return batch.Source{
		// A file that has been replaced is another model.
		Identity: fmt.Sprint(resolved, " ", info.Size(), info.ModTime().UnixNano(), provider),
		Load: func(stream *device.Stream) (model.Model, error) {
			session, err := onnx.Load(absolute, provider, stream)
			if err != nil {
				return nil, err
			}
			return &fileModel{Session: session}, nil
		},
	}, cmp.Or(errAbs, errLinks)
}

// fileModel is an ONNX file's session.
type fileModel struct {
	*onnx.Session
	warned sync.Once
}

// statFile refuses what is not a plain file, since reading a pipe or a device may never end.
func statFile(path string) (os.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	return info, report.NotFound.Wrap(err)
}

// join makes the element a client of the model on its device. Elements with the same model and device share its batches.
func (e *element) join() error {
	source, err := e.started.source()
	if err != nil {
		return err
	}
	client, err := batch.Join(e.runtime.Device(), source)
	if errors.Is(err, dl.ErrNotFound) {
		return report.NotFound.Wrap(err)
	} else if err != nil {
		return err
	}
	if e.tensor, err = e.started.tensorFor(client.Pictures()); err != nil {
		return errors.Join(report.Settings.Wrap(err), client.Leave())
	}
	e.client = client
	report.Infof(e.runtime.Element(), "model %s takes %v", e.started.Model, client.Model().Input())
	if file, ok := client.Model().(*fileModel); ok && file.PassedOver != nil {
		file.warned.Do(func() {
			report.PostWarning(e.runtime.Element(), report.NotFound.Wrap(fmt.Errorf(
				"running %s on the CPU (set provider=cpu to choose that): %w", e.started.Model, file.PassedOver)))
		})
	}
	return nil
}

// tensorFor gives a plan with the shape of a model's input.
func (s *startSettings) tensorFor(p model.Pictures) (convert.TensorPlan, error) {
	side := func(property string, set, own int) (int, error) {
		switch {
		case own == model.Free && set == 0:
			return 0, fmt.Errorf("it takes pictures of any %s: set the properties width and height", property)
		case own != model.Free && set != 0 && set != own:
			return 0, fmt.Errorf("it takes pictures of %s %d only, and the property %[1]s is %[3]d: leave that at 0", property, own, set)
		}
		return max(set, own), nil
	}
	width, errWidth := side("width", s.Width, p.Width)
	height, errHeight := side("height", s.Height, p.Height)
	return convert.TensorPlan{Width: width, Height: height, Interleaved: p.Interleaved, Type: p.Type}, cmp.Or(errWidth, errHeight)
}
