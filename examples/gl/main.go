// Gl passes frames from GL to the device and back: GL draws them, the device scales them, and GL mirrors one half.
// It saves one. A warning says if they had to cross the host.
//
//	gl [-o picture.png]
//
// With no display, set GST_GL_PLATFORM=egl and GST_GL_WINDOW=surfaceless.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/go-gst/go-gst/pkg/gst"

	"github.com/gstgpu/gstgpu/plugin"
)

const description = `gltestsrc num-buffers=1 ! video/x-raw(memory:GLMemory),width=1280,height=720 !
	gpuupload ! gpuconvertscale method=lanczos ! video/x-raw(memory:GPUMemory),width=640,height=360 ! gpudownload !
	video/x-raw(memory:GLMemory) ! gleffects effect=mirror ! gldownload ! pngenc ! filesink name=file`

func main() {
	picture := flag.String("o", "out.png", "where to save the frame")
	flag.Parse()
	if err := run(*picture, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(picture string, out io.Writer) error {
	if err := plugin.Register(); err != nil {
		return err
	}
	element, err := gst.ParseLaunch(description)
	if err != nil {
		return err
	}
	pipeline := element.(gst.Pipeline)
	pipeline.GetByName("file").SetObjectProperty("location", picture)
	pipeline.SetState(gst.StatePlaying)
	defer pipeline.SetState(gst.StateNull)
	for {
		m := pipeline.GetBus().TimedPopFiltered(gst.ClockTimeNone, gst.MessageEOS|gst.MessageError|gst.MessageWarning)
		switch m.Type() {
		case gst.MessageWarning:
			_, warning := m.ParseWarning()
			fmt.Fprintln(out, "warning:", warning)
		case gst.MessageError:
			_, err := m.ParseError()
			return err
		default:
			fmt.Fprintln(out, "saved", picture)
			return nil
		}
	}
}
