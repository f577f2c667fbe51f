// Demo sends a video through six of the elements, mixes the results into one wall, and writes a frame of it as demo.png.
// With no file, a kernel paints the video.
//
//	demo [FILE]
package main

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"os"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/inference"
	"github.com/gstgpu/gstgpu/memory/raw"
	"github.com/gstgpu/gstgpu/plugin"
)

// The picture is of a frame a little way in, since many videos start black. The frames after it are timed.
const shown, timed = 50, 100

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:], "demo.png", os.Stdout); err != nil {
		log.Fatal("the demo failed: ", err)
	}
}

func run(files []string, picture string, out io.Writer) error {
	dir, err := os.MkdirTemp("", "gstgpu-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(os.CopyFS(dir, assets), plugin.Register()); err != nil {
		return err
	}
	unregister, err := inference.Register("brightest", brightest)
	if err != nil {
		return err
	}
	defer unregister()
	source := sunset(dir)
	if len(files) > 0 {
		// The file is opened here, so that its name is never read as part of a pipeline.
		file, err := os.Open(files[0])
		if err != nil {
			return err
		}
		defer file.Close()
		source = fmt.Sprintf("filesrc location=/dev/fd/%d ! decodebin", file.Fd())
	}
	d, err := device.Open(device.Auto, -1)
	if err != nil {
		return err
	}
	defer d.Close()
	if d.Info().Vendor == device.CPU {
		fmt.Fprintln(out, "device:     the CPU, as no GPU is in use (./dev exec gstgpu doctor says why)")
	} else {
		fmt.Fprintln(out, "device:    ", d.Info().Name)
	}

	p, err := play(wall(source, dir), d)
	if err != nil {
		return err
	}
	defer p.close()
	seen, err := watch(p)
	if err == nil {
		err = save(seen.picture, picture)
	}
	if err != nil {
		return err
	}
	if seen.frames > shown {
		fmt.Fprintf(out, "frame rate: %.0f frames a second, for the whole wall\n", float64(seen.frames-shown)/seen.afterShown.Seconds())
	}
	_, err = fmt.Fprintln(out, "picture:   ", picture)
	return err
}

type viewing struct {
	picture    image.Image
	frames     int
	afterShown time.Duration
}

// watch plays until it has shown and timed its frames, or the video ends.
func watch(p *player) (seen viewing, err error) {
	var kept *raw.Frame
	var since time.Time
	for err == nil && seen.frames < shown+timed {
		var frame *raw.Frame
		if frame, err = p.next(); err != nil {
			break
		}
		err = frame.Ready.Sync()
		if seen.frames++; seen.frames <= shown {
			frame, kept, since = kept, frame, time.Now()
		}
		seen.afterShown = time.Since(since)
		if frame != nil {
			err = errors.Join(err, frame.Release())
		}
	}
	if kept == nil {
		return seen, fmt.Errorf("no frame came: %w", err)
	}
	if err == nil || errors.Is(err, io.EOF) {
		seen.picture, err = kept.Image()
	}
	return seen, errors.Join(err, kept.Release())
}

func save(picture image.Image, name string) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(file, picture), file.Close())
}
