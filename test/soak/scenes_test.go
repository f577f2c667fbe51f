package soak

import (
	"fmt"
	"slices"
	"strings"
)

// A scene is a pipeline for a storm: a source with a tee, a chain on each branch of that, and a mix.
type scene struct {
	// The caps filter "shape" follows the first chain.
	chains []string
	// layer is what stands between the mix and its own source.
	layer string
	// kernel, if set, names the element of a chain whose input_0 has a source of its own.
	kernel string
	// grafts are the chains that come and go on the tee.
	grafts         []string
	inputs, shapes []string
	// Each of the settings is an element or a pad, a property, and its values.
	settings [][]string
	live     bool
	length   int    // in moves
	part     uint64 // sets apart the moves of storms that run side by side
}

// filter lets frames of the caps that it had before through, so that changing it is not a race.
func filter(name, caps string) string {
	return fmt.Sprintf(`capsfilter name=%s caps-change-mode=delayed caps="%s"`, name, caps)
}

func (sc scene) source() string { return fmt.Sprintf("videotestsrc is-live=%v", sc.live) }

// pacedSource leaves the processors to the compiler. A source that joins later is not paced, and so catches up.
func (sc scene) pacedSource() string { return sc.source() + " ! identity sleep-time=2000" }

func (sc scene) sinks() []string {
	names := []string{"mixed"}
	for i := range sc.chains {
		names = append(names, fmt.Sprint("sink", i))
	}
	return names
}

func (sc scene) pipeline() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s ! %s ! gpuupload ! tee name=fork allow-not-linked=true ", sc.pacedSource(), filter("input", sc.inputs[0]))
	for i, chain := range sc.chains {
		if i == 0 {
			chain += " ! " + filter("shape", sc.shapes[0])
		}
		// A branch that is a whole queue ahead of another could never preroll, as the tee would be blocked.
		fmt.Fprintf(&text, "fork. ! queue max-size-buffers=3 ! %s ! fakesink async=false name=sink%d ", chain, i)
	}
	if sc.kernel != "" {
		fmt.Fprintf(&text, "%s ! %s ! %s.input_0 ", sc.pacedSource(), filter("further", sc.inputs[0]), sc.kernel)
	}
	fmt.Fprintf(&text, "%s ! %s ! %s gpucompositor name=mix ! %s ! fakesink name=mixed", sc.pacedSource(), filter("base", sc.inputs[0]), sc.layer, raw("NV12", 96, 64))
	return text.String()
}

func converters() scene {
	return scene{
		chains: []string{"gpuconvertscale name=scale ! gpudownload", invert, "gputensor name=tensor width=31 height=31 ! gpudownload"},
		grafts: []string{"gpuconvertscale"},
		inputs: []string{raw("NV12", 66, 50), raw("NV12", 97, 61), raw("I420", 70, 46)},
		shapes: []string{raw("RGBA", 83, 59), raw("RGBA", 37, 29), raw("NV12", 54, 38)},
		settings: [][]string{
			{"scale", "method", "bilinear", "nearest"}, {"scale", "video-direction", "identity", "90r", "horiz"},
			{"scale", "crop-left", "0", "3", "8"}, {"scale", "add-borders", "true", "false"}, {"scale", "border-color", "0", "0xff336699"},
			{"effect", "params", "p,level=1", "p,level=0.5"}, {"tensor", "fit", "stretch", "letterbox", "crop"},
			{"mix", "background", "black", "checker"}, {"mix.sink_0", "ypos", "-9", "0", "21"}, {"mix.sink_0", "width", "41", "77"},
			{"mix.sink_0", "zorder", "0", "9"},
		},
		length: count(150, 1500),
	}
}

// filters has the elements that keep frames or state. Only a long run has the changes that each need more kernels.
func filters() scene {
	sc := scene{
		chains: []string{
			fusedChain, "gpudeinterlace name=fields mode=interlaced ! gpustats name=stats interval=100", "gpuwarp name=warp angle=10 ! gpublur name=blur", echo,
			detect + " ! gpuoverlay name=boxes ! timeoverlay ! gpudownload ! video/x-raw",
		},
		kernel: "echo",
		grafts: []string{"gpudeinterlace mode=interlaced ! gpuscale", "gpuinfer model=app:" + stampReader + " ! gpuoverlay ! gpuscale"},
		inputs: []string{raw("NV12", 66, 50), raw("NV12", 97, 61)},
		shapes: []string{raw("NV12", 54, 38), raw("NV12", 83, 59)},
		settings: [][]string{
			{"lut", "strength", "1", "0.5"}, {"effect", "params", "level=1", "level=0.5"}, {"scale", "crop-left", "0", "8"},
			{"fields", "mode", "interlaced", "interlaced", "disabled"}, {"fields", "fields", "all", "top"}, {"fields", "tff", "tff", "bff"},
			{"stats", "interval", "0", "100"}, {"warp", "angle", "10", "-33"}, {"blur", "sigma", "0", "2", "2"},
			{"infer", "interval", "1", "3"}, {"infer", "batch-size", "1", "8"}, {"infer", "batch-timeout", "0", "2"}, {"infer", "threshold", "0.25", "1"},
			{"boxes", "labels", "true", "false"}, {"boxes", "label-size", "0", "9"},
		},
		length: count(20, 150),
	}
	if soaking {
		sc.layer = "gpuinfer model=app:" + stampReader + " ! timeoverlay ! gpulut location=identity.cube ! "
		sc.inputs = append(sc.inputs, raw("I420", 70, 46))
		// The shapes are NV12, which gpuscale cannot make of that input.
		for _, text := range []*string{&sc.chains[0], &sc.grafts[0], &sc.grafts[1]} {
			*text = strings.Replace(*text, "gpuscale", "gpuconvertscale", 1)
		}
		sc.settings = slices.Concat(sc.settings, [][]string{
			{"lut", "location", "identity.cube", ""}, {"fields", "method", "adaptive", "bob"}, {"stats", "histogram", "true", "false"},
			{"blur", "sigma", "20"}, {"warp", "antialias", "true", "false"}, {"boxes", "redact", "none", "blur", "pixelate", "fill"},
			{"infer", "fit", "stretch", "letterbox"}, {"mix.sink_0", "label", "", "Gate", "Car park"}, {"mix.sink_0", "corner-radius", "0", "6"},
		})
	}
	return sc
}
