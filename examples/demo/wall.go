package main

import (
	"embed"
	"fmt"
	"path/filepath"
	"strings"
)

// assets are the files that the pipeline reads.
//
//go:embed sunset.cu night.cube labels.txt
var assets embed.FS

const (
	columns, tileWidth, tileHeight, gap = 3, 416, 234, 8
	onDevice                            = "video/x-raw(memory:GPUMemory),pixel-aspect-ratio=1/1"
)

// sunset is a source that needs no file: one painted frame, repeated. The assets are in dir.
func sunset(dir string) string {
	return fmt.Sprintf("videotestsrc num-buffers=1 ! video/x-raw,format=RGBA,width=640,height=360 ! gpukernel location=%q ! imagefreeze",
		filepath.Join(dir, "sunset.cu"))
}

// wall describes a pipeline that sends a source through six elements, and shows each result as a labelled tile.
func wall(source, dir string) string {
	detect := fmt.Sprintf("gpuinfer model=app:brightest decoder=yolo threshold=0 labels=%q", filepath.Join(dir, "labels.txt"))
	tiles := []struct{ label, elements string }{
		{"gpuconvertscale", "identity"},
		{"gpulut", fmt.Sprintf("gpulut location=%q", filepath.Join(dir, "night.cube"))},
		{"gpuwarp", `gpuwarp camera="270 270 208 117" distortion="0.5 0 0 0" angle=-8 antialias=false border-color=0xff202428`},
		{"gpublur", "gpublur sigma=6"},
		{"gpuinfer ! gpuoverlay", detect + " ! gpuoverlay label-size=18"},
		{"gpuoverlay redact=pixelate", detect + " ! gpuoverlay redact=pixelate boxes=false labels=false"},
	}
	var places, branches strings.Builder
	for i, tile := range tiles {
		fmt.Fprintf(&places, ` sink_%[1]d::xpos=%[2]d sink_%[1]d::ypos=%[3]d sink_%[1]d::corner-radius=14 sink_%[1]d::label-size=24 sink_%[1]d::label=%[4]q`,
			i, gap+i%columns*(tileWidth+gap), gap+i/columns*(tileHeight+gap), tile.label)
		fmt.Fprintf(&branches, " fork. ! queue ! %s ! wall.sink_%d", tile.elements, i)
	}
	return fmt.Sprintf(`gpucompositor name=wall background=black %s ! %s,format=RGBA,width=%d,height=%d ! appsink name=out sync=false max-buffers=4
		%s ! gpuconvertscale video-direction=auto ! %[2]s,format=NV12,colorimetry=bt709,width=%[7]d,height=%[8]d ! tee name=fork %[6]s`,
		&places, onDevice, gap+columns*(tileWidth+gap), gap+len(tiles)/columns*(tileHeight+gap), source, &branches, tileWidth, tileHeight)
}
