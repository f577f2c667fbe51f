// Conference records a meeting as one video. People join and leave, their tiles glide to new places, and whoever
// speaks has a border. Test patterns stand in for the cameras. The file is whole at the end, also after Ctrl-C.
//
//	conference [-o meeting.mkv] [-encoder "nvh264enc ! h264parse"]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// camera describes a live source. Any will do that gives raw video in step with the pipeline's clock.
func camera(pattern string, width, height int) string {
	return fmt.Sprintf("videotestsrc is-live=true pattern=%s ! capsfilter caps=%q", pattern, fmt.Sprintf("%s,width=%d,height=%d", video, width, height))
}

// A step is something that happens in the meeting.
type step func(*room) error

func joins(name, source string) step { return func(r *room) error { return r.join(name, source) } }
func speaks(name string) step        { return func(r *room) error { return r.giveFloor(name) } }
func leaves(name string) step        { return func(r *room) error { return r.leave(name) } }

var meeting = []step{
	joins("Camera 1", camera("smpte75", 640, 360)),
	joins("Phone", camera("smpte100", 360, 640)),
	speaks("Phone"),
	joins("Αίθουσα 2", camera("ball", 320, 240)),
	joins("Зал 3", camera("bar", 640, 360)),
	speaks("Camera 1"),
	leaves("Phone"),
	leaves("Зал 3"),
}

func main() {
	file := flag.String("o", "meeting.mkv", "the Matroska file to write")
	encoder := flag.String("encoder", "vp8enc deadline=1 cpu-used=8 target-bitrate=4000000", "the elements that encode it")
	flag.Parse()
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := record(interrupted, recording{*file, *encoder, image.Pt(1280, 720)}, meeting, 1500*time.Millisecond)
	if stop(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("recorded", *file)
}

// record plays the steps with a pause after each, until they or the context end.
func record(ctx context.Context, to recording, steps []step, pause time.Duration) error {
	r, err := openRoom(to)
	if err != nil {
		return err
	}
	defer r.close()
	err = r.settle(ctx)
	for _, next := range steps {
		if err == nil {
			err = next(r)
		}
		if err == nil {
			err = r.wait(ctx, r.now()+pause)
		}
	}
	if errors.Is(err, context.Canceled) {
		err = nil
	}
	// Whatever has gone wrong, what was recorded until then should play.
	return errors.Join(err, r.finish())
}
