package bench

import (
	"fmt"
	"strings"

	"github.com/gstgpu/gstgpu/bench/worker"
)

// dressed is a tiled pipeline in which each of our pads has a label, and some more properties.
func dressed(p worker.Pipeline, properties ...string) worker.Pipeline {
	var pads strings.Builder
	for i := range p.Inputs {
		for _, property := range append(properties, fmt.Sprintf(`label="Participant %d"`, i+1)) {
			fmt.Fprintf(&pads, " sink_%d::%s", i, property)
		}
	}
	p.Text = strings.Replace(p.Text, "name=mix", "name=mix"+pads.String(), 1)
	return p
}

// dressedTiles gives the peers plain tiles, since they have no others.
func dressedTiles(s *session, id string) []result {
	c, at := from(hd("NV12"), uhd("NV12")), pace{200, 5}
	rounded := dressed(c.tiled(4), "corner-radius=32", "label-size=48")
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 2}, Ours: s.alone(rounded, at)}
	plain, peers := s.race(c.tiled(4), at)
	bordered := dressed(c.tiled(4), "corner-radius=32", "label-size=48", "border-width=4")
	r.Peers, r.Beside = peers, []figure{plain.named("ours, plain"), s.alone(bordered, at).named("ours, with borders too")}
	r.Floor, r.Copy = s.ceilings.onDevice(16*c.in.Bytes() + c.out.Bytes())
	return []result{r}
}
