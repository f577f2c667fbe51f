package recipes

import (
	"image"
	"path/filepath"
	"slices"
	"testing"
)

// Conference needs no inputs.
var Conference = Recipe{page: "recipe-conference.md", Check: checkConference}

var meetingSize = image.Pt(1280, 720)

const fourASecond = "! videorate ! video/x-raw,framerate=4/1"

func checkConference(t *testing.T, dir string) {
	frames := decode(t, dir, "meeting.webm", meetingSize, fourASecond)
	if len(frames) < 8 {
		t.Fatalf("the meeting lasts %d quarters of a second, want 8", len(frames))
	}
	// A live mix shows a camera once its kernel is ready, and repeats frames when the machine is busy.
	at := slices.IndexFunc(frames, func(f *image.RGBA) bool {
		return near(f.RGBAAt(440, 300), rgb(0, 191, 0)) && near(f.RGBAAt(1072, 200), rgb(0, 0, 255)) && near(f.RGBAAt(1072, 520), rgb(255, 0, 0))
	})
	if at < 0 {
		t.Fatal("no frame shows all three cameras")
	}
	frame := frames[at]
	expect(t, "the upright phone, which must fill its tile", frame, image.Pt(892, 200), rgb(0, 0, 255))
	expect(t, "a rounded corner", frame, image.Pt(1262, 65), black)
	expect(t, "the speaker's border", frame, image.Pt(440, 66), rgb(0x30, 0xd0, 0x60))
	expectText(t, "the time", frame, image.Rect(25, 12, 330, 60))
	expectText(t, "the phone's label", frame, image.Rect(890, 335, 980, 370))
	expectText(t, "the room's label", frame, image.Rect(890, 665, 980, 700))
}

// CheckMeeting checks the file that examples/conference records: the room is empty at first, and later has a grid of four.
func CheckMeeting(t *testing.T, path string) {
	frames := decode(t, filepath.Dir(path), filepath.Base(path), meetingSize, fourASecond)
	if len(frames) < 4*12 {
		t.Fatalf("the meeting lasts %d quarters of a second, want 12 seconds", len(frames))
	}
	wall := rgb(0x20, 0x24, 0x28)
	if !slices.ContainsFunc(frames, func(f *image.RGBA) bool { return share(f, image.Rect(0, 300, 1280, 340), wall) == 1 }) {
		t.Error("no frame shows the empty room")
	}
	if !slices.ContainsFunc(frames, func(f *image.RGBA) bool {
		// The gaps cross in the middle. The last camera's pattern has white, and the first one's has yellow.
		return share(f, image.Rect(636, 20, 644, 700), wall) > 0.9 && share(f, image.Rect(20, 356, 1260, 364), wall) > 0.9 &&
			share(f, image.Rect(660, 380, 1260, 700), white) > 0.05 && share(f, image.Rect(20, 20, 620, 200), rgb(191, 191, 0)) > 0.05
	}) {
		t.Error("no frame has the four cameras in a grid")
	}
}
