package stats

import (
	"time"

	"github.com/gstgpu/gstgpu/elements"
)

// watcher follows one stream's measurements, and posts when something starts or ends.
type watcher struct {
	black, frozen spell
	// These are of the frame before. played adds the durations up, for a stream with no timestamps.
	time, played time.Duration
	difference   float64
	// sceneStart is that of the last scene that was posted, if inScene is set.
	sceneStart time.Duration
	inScene    bool
}

// spell is a run of frames that are all black, or all frozen.
type spell struct {
	start           time.Duration
	running, posted bool
}

// change is the messages gpustats-black and gpustats-frozen. Start is a stream time, and Length is so far.
type change struct {
	Active        bool
	Start, Length time.Duration
}

// scene is the message gpustats-scene.
type scene struct{ Score float64 }

// follow updates the spell for a frame that lasts from now to end, and posts when the spell has lasted for least, and when it
// then ends. holds says that the frame is black, or frozen. A spell that starts with this frame is dated from since.
func (s *spell) follow(r *elements.Report, name string, holds bool, since, now, end, least time.Duration) {
	if holds && !s.running {
		*s = spell{start: since, running: true}
	}
	switch {
	case holds && !s.posted && (end-s.start).Abs() >= least:
		s.posted = true
		elements.Post(r, name, change{true, s.start, (end - s.start).Abs()})
	case !holds && s.posted:
		elements.Post(r, name, change{false, s.start, (now - s.start).Abs()})
	}
	if !holds {
		*s = spell{}
	}
}

// watch takes a frame's measurements. follows says that there was a frame before it.
func (w *watcher) watch(r *elements.Report, s settings, m measurements, follows bool) {
	now, duration := r.Time, max(r.Duration, 0)
	if now < 0 {
		now = w.played
	}
	w.black.follow(r, "gpustats-black", m.Dark >= s.BlackThreshold, now, now, now+duration, time.Duration(s.BlackDuration))
	w.frozen.follow(r, "gpustats-frozen", follows && m.Difference <= s.FrozenThreshold, w.time, now, now+duration, time.Duration(s.FrozenDuration))

	// Steady motion can differ as much from frame to frame as a cut does. But its difference stays level, while a cut's jumps,
	// so the score is the rise in the difference.
	score := m.Difference - w.difference
	if follows && score >= s.SceneThreshold && (!w.inScene || (now-w.sceneStart).Abs() >= time.Duration(s.SceneDuration)) {
		w.sceneStart, w.inScene = now, true
		elements.Post(r, "gpustats-scene", scene{score})
	}
	w.time, w.played, w.difference = now, w.played+duration, m.Difference
}
