package soak

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

// storm changes a playing pipeline at random. After each change, frames must reach every sink.
type storm struct {
	scene
	t                *testing.T
	p                *pipetest.Pipeline
	random           *rand.Rand
	branches, layers []branch
	made             int
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// isStoppedWhileStarting matches an error of GStreamer's own, which needs none of our elements. If a pipeline is stopped while a
// stream's first events are on their way, a pad that has been shut refuses one, and the source takes that for a failure.
// An element of ours that fails posts an error of its own as well.
func isStoppedWhileStarting(m pipetest.Message) bool {
	return m.Type == "error" && strings.HasPrefix(m.Source, "videotestsrc") && strings.HasSuffix(m.Debug, "reason error (-5)")
}

// shake takes the pipeline through some states, without always letting them complete.
func (s *storm) shake() {
	s.pruneAll()
	restarted := false
	for range 1 + s.random.IntN(3) {
		state := pick(s.random, null, ready, paused, paused, playing)
		check(s.t, request(s.p.Bin(), state))
		if state == null || state == ready {
			if restarted {
				s.p.Drop(isStoppedWhileStarting)
			}
			restarted = true
		}
		if s.random.IntN(2) == 0 {
			s.settle()
		}
	}
	s.play()
}

func (s *storm) settle() { await(s.t, s.p, "the state", func() bool { return settled(s.p.Bin()) }) }

func (s *storm) play() {
	s.settle()
	check(s.t, request(s.p.Bin(), playing))
	s.settle()
}

func (s *storm) seek() {
	check(s.t, seek(s.p.Bin(), time.Duration(s.random.IntN(1000))*time.Millisecond))
	s.settle()
}

func (s *storm) end() {
	sendEOS(s.p.Bin())
	s.p.Wait()
	s.p.Stop()
	s.pruneAll()
	s.play()
}

func (s *storm) pruneAll() {
	for _, b := range append(s.branches, s.layers...) {
		b.prune()
	}
	s.branches, s.layers = nil, nil
}

// thin takes out one of the branches, more surely the more there are, and reports whether it did.
func (s *storm) thin(list *[]branch) bool {
	i := s.random.IntN(3)
	if i >= len(*list) {
		return false
	}
	(*list)[i].prune()
	*list = slices.Delete(*list, i, i+1)
	return true
}

func (s *storm) relink() {
	if s.thin(&s.branches) {
		return
	}
	s.made++
	name := "branch" + strconv.Itoa(s.made)
	b, err := graft(s.p.Bin(), s.p.Element("fork"), "src_%u", fmt.Sprintf(
		"queue max-size-buffers=3 ! %s ! %s ! fakesink name=%s async=false", pick(s.random, s.grafts...), pick(s.random, s.shapes...), name), func(string) {})
	check(s.t, err)
	s.branches = append(s.branches, b)
	flow(s.t, s.p, 1, name)
}

func (s *storm) requestPad() {
	if s.thin(&s.layers) {
		return
	}
	text := s.source() + " ! " + filter("layer", s.inputs[0]) + pick(s.random, "", " ! gpuupload")
	owner, template := "mix", "sink_%u"
	if s.kernel != "" && s.random.IntN(2) == 0 {
		owner, template = s.kernel, "input_%u"
	}
	b, err := graft(s.p.Bin(), s.p.Element(owner), template, text, func(string) {})
	check(s.t, err)
	if owner == "mix" {
		s.p.Set("mix."+b.pad(), "xpos", strconv.Itoa(s.random.IntN(120)-30))
		s.p.Set("mix."+b.pad(), "alpha", pick(s.random, "0", "0.5", "1"))
	}
	s.layers = append(s.layers, b)
}

// edit gives a kernel a source that no cache has, and does not wait for it.
func (s *storm) edit() {
	s.p.Set("effect", "source", fmt.Sprintf("DEVICE float4 pixel(Image in, int x, int y, Params p) { return at(in, x, y) * p.level; } // %d", time.Now().UnixNano()))
}

// fiddle sets properties from another thread until it is told to stop, and counts them.
func (s *storm) fiddle(random *rand.Rand) (stop func() int) {
	var group sync.WaitGroup
	done, changes := make(chan struct{}), 0
	group.Go(func() {
		for ; ; changes++ {
			select {
			case <-done:
				return
			case <-time.After(time.Duration(random.IntN(4000)) * time.Microsecond):
				setting := pick(random, s.settings...)
				s.p.Set(setting[0], setting[1], pick(random, setting[2:]...))
			}
		}
	})
	return sync.OnceValue(func() int {
		close(done)
		group.Wait()
		return changes
	})
}

func (s *storm) moves() map[string]func() {
	moves := map[string]func(){
		"states": s.shake, "seek": s.seek, "EOS": s.end, "relink": s.relink, "pad request": s.requestPad,
		"input caps":  func() { s.p.Set(pick(s.random, "input", "base"), "caps", pick(s.random, s.inputs...)) },
		"output caps": func() { s.p.Set("shape", "caps", pick(s.random, s.shapes...)) },
	}
	if s.live {
		delete(moves, "seek")
		moves["new kernel"] = s.edit
	}
	return moves
}

func (sc scene) storm(t *testing.T) {
	onEachDevice(t, func(t *testing.T, _ device.Vendor) {
		registerModel(t)
		s := &storm{scene: sc, t: t, p: pipetest.New(t, nil, "%s", sc.pipeline()), random: rand.New(rand.NewPCG(seed(), 1+2*sc.part))}
		moves := s.moves()
		names, tally := slices.Sorted(maps.Keys(moves)), map[string]int{}
		var history []string
		stop := s.fiddle(rand.New(rand.NewPCG(seed(), 2+2*sc.part)))
		defer func() {
			t.Logf("seed %d: %d moves %v, beside %d property changes; the last were %q",
				seed(), len(history), tally, stop(), history[max(0, len(history)-5):])
		}()
		s.play()
		for range sc.length {
			name := pick(s.random, names...)
			history = append(history, name)
			tally[name]++
			moves[name]()
			flow(t, s.p, 2, s.sinks()...)
			s.p.Forget()
		}
		stop()
		s.pruneAll()
		s.p.Close()
		expectNothingLeft(t, "after the storm")
		expectNoLeaks(t)
	}, leakTracer)
}

func TestStorm(t *testing.T) { converters().storm(t) }

func TestStormOfFilters(t *testing.T) {
	t.Parallel()
	// Most of a move's time is negotiation, on one processor. So a long run is several storms side by side.
	for part := range count(1, 4) {
		file := filters()
		file.part = uint64(part)
		t.Run(fmt.Sprint("file-", part), file.storm)
	}
	if soaking {
		// A live stream does not wait for the compiler, so here the moves land while kernels compile in the background.
		live := filters()
		live.live, live.length = true, 100
		t.Run("live", live.storm)
	}
}
