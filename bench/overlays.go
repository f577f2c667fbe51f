package bench

import (
	"image"

	"github.com/gstgpu/gstgpu/bench/worker"
)

// inPlace has an element draw on frames that are on the device.
func inPlace(f worker.Frame, element string) worker.Pipeline {
	return worker.Pipeline{Text: uploaded + " ! " + element + " ! DEVICE ! " + sink, Caps: from(f, f).caps(), VideoMeta: true, InPlace: true}
}

// subtitled gives each frame an overlay as large as two long lines of text.
func subtitled(f worker.Frame) worker.Pipeline {
	p := inPlace(f, "gpuconvertscale")
	p.Subtitle = image.Pt(f.Width*5/8, f.Height/9)
	return p
}

func boxed(f worker.Frame, properties string, metas worker.Metas) worker.Pipeline {
	p := inPlace(f, "gpuoverlay "+properties)
	p.Boxes = worker.Boxes{Count: 100, Within: image.Pt(f.Width, f.Height), Metas: metas}
	return p
}

// subtitle may take twice as long as row G, which is one launch with next to nothing to do.
func subtitle(s *session, id string) []result {
	empty := from(frame("NV12", 64, 64), frame("RGBA", 64, 64))
	return []result{{
		ID: id, Unit: microsAFrame, Target: target{Ratio: 0.5}, Floor: s.ceilings.LaunchMicros,
		Ours:   s.alone(subtitled(uhd("NV12")), mainPace),
		Peers:  []figure{s.alone(empty.onDevice(), mainPace).named("ours, an empty frame")},
		Beside: []figure{s.alone(subtitled(uhd("P010_10LE")), mainPace).named("ours, on P010")},
	}}
}

func labelledBoxes(s *session, id string) []result {
	time := func(properties string, metas worker.Metas) figure {
		return s.alone(boxed(hd("NV12"), properties, metas), mainPace)
	}
	const hidden = "boxes=false labels=false redact="
	return []result{{
		ID: id, Unit: microsAFrame, Target: atMost(30), Floor: s.ceilings.LaunchMicros, Ours: time("", worker.BothMetas),
		Beside: []figure{
			time("", worker.Interests).named("ours, with no analytics meta"),
			time(hidden+"blur", worker.BothMetas).named("ours, blurred instead"),
			time(hidden+"fill", worker.BothMetas).named("ours, filled instead"),
		},
	}}
}
