package staging

import (
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device/internal/driver"
)

func TestOnlyALoneStreamThatNeverPausesIsInARush(t *testing.T) {
	for name, c := range map[string]struct {
		streams, planes int
		betweenFrames   time.Duration
		rushes          bool
	}{
		"a file":              {1, 1, 50 * time.Microsecond, true},
		"a camera":            {1, 1, 33 * time.Millisecond, false},
		"four planes of each": {1, 4, 33 * time.Millisecond, false},
		"two files":           {2, 1, 50 * time.Microsecond, false},
	} {
		var r rush
		now, rushed := time.Unix(1, 0), false
		for frame := range 100 {
			for range c.planes {
				rushed = r.begin(driver.Stream(1+frame%c.streams), now) || rushed
				now = now.Add(400 * time.Microsecond)
				r.end(now)
			}
			now = now.Add(c.betweenFrames)
		}
		if rushed != c.rushes {
			t.Errorf("%s: in a rush is %v", name, rushed)
		}
		if r.begin(1, now.Add(time.Second)) {
			t.Errorf("%s: the rush outlasts a pause", name)
		}
	}
}
