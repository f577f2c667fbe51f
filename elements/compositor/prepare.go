package compositor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/report"
)

// preparation records the scene that the output is prepared to draw. In a live mix it may lack some layers or have older
// options, since the mix plays on while the kernel for a new kind of input or for new options compiles.
type preparation struct {
	// wanted is the scene that was last asked for, so that the same one is not prepared again. It is zero while preparing again
	// could do better, as when a kernel is still compiling.
	wanted  convert.Scene
	options convert.Options
	parts   []part
	// shown has the pictures of the parts.
	shown []convert.Picture
	// refused has what cannot be compiled, until the next negotiation.
	refused []refusal
}

// part is a layer that the output's work has.
type part struct {
	layer int
	drawn bool // it is not hidden
}

type refusal struct {
	in      convert.Picture
	options convert.Options
}

// prepare gives the output the scene, unless it has it already.
func (m *mixer) prepare(scene convert.Scene) error {
	last := &m.wanted
	if scene.Out == last.Out && scene.Background == last.Background && scene.Checker == last.Checker &&
		scene.Options == last.Options && slices.Equal(scene.Layers, last.Layers) {
		return nil
	}
	m.wanted = convert.Scene{}
	scene.Layers = slices.Clone(scene.Layers)
	var usable []int
	for i, l := range scene.Layers {
		if !slices.Contains(m.refused, refusal{l.In, scene.Options}) {
			usable = append(usable, i)
		}
	}
	shown := slices.Clone(m.shown)
	err := m.prepareLayers(scene, usable, m.output.Prepare)
	switch {
	case err == nil:
		m.wanted = scene
		return nil
	case !m.runtime.Hurried():
		return err
	case scene.Options == m.options:
		return m.makeDo(scene, usable, shown, !errors.Is(err, core.ErrCompiling))
	}
	asked := scene
	scene.Options = m.options
	if errors.Is(err, core.ErrCompiling) {
		return m.makeDo(scene, usable, shown, false)
	}
	if m.prepareLayers(scene, usable, m.output.PrepareMeanwhile) != nil {
		return m.makeDo(scene, usable, shown, true)
	}
	report.PostWarning(m.runtime.Element(), fmt.Errorf("keeping the method and tone mapping that were in use: %w", err))
	m.wanted = asked
	return nil
}

// makeDo prepares as many of the usable layers as there are compiled kernels for. It starts with the layers whose pictures are
// in shown, which are likely to have kernels, and adds the others one by one. failed says that the whole scene failed for a
// reason other than a compile in progress. A layer that is to blame for a failure is left out until the next negotiation.
func (m *mixer) makeDo(scene convert.Scene, usable []int, shown []convert.Picture, failed bool) error {
	ready := slices.DeleteFunc(slices.Clone(usable), func(i int) bool { return !slices.Contains(shown, scene.Layers[i].In) })
	err := m.prepareLayers(scene, ready, m.output.PrepareMeanwhile)
	if err != nil && len(ready) > 0 {
		ready = nil
		err = m.prepareLayers(scene, nil, m.output.PrepareMeanwhile)
	}
	for _, i := range usable {
		at, has := slices.BinarySearch(ready, i)
		if has {
			continue
		}
		more := slices.Insert(slices.Clone(ready), at, i)
		switch refused := m.prepareLayers(scene, more, m.output.PrepareMeanwhile); {
		case refused == nil:
			ready, err = more, nil
		case err == nil && (failed || !errors.Is(refused, core.ErrCompiling)):
			m.refuse(scene, i, refused)
		}
	}
	return err
}

func (m *mixer) refuse(scene convert.Scene, layer int, err error) {
	m.refused = append(m.refused, refusal{scene.Layers[layer].In, scene.Options})
	report.PostWarning(m.runtime.Element(), blame(m.origins[layer].pad, fmt.Errorf("leaving this input out of the mix: %w", err)))
}

// prepareLayers gives the output the scene with only some of its layers.
func (m *mixer) prepareLayers(scene convert.Scene, some []int, prepare func(convert.Work) error) error {
	all := scene.Layers
	scene.Layers = make([]convert.Layer, len(some))
	for i, layer := range some {
		scene.Layers[i] = all[layer]
	}
	scene.Layers = withoutHidden(scene)
	if err := prepare(scene); err != nil {
		return err
	}
	m.options, m.parts, m.shown = scene.Options, m.parts[:0], m.shown[:0]
	for i, l := range scene.Layers {
		m.parts, m.shown = append(m.parts, part{some[i], !l.Into.Empty()}), append(m.shown, l.In)
	}
	return nil
}
