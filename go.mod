module github.com/gstgpu/gstgpu

go 1.26

require (
	github.com/ebitengine/purego v0.11.3
	github.com/go-gst/go-gst v0.0.2
	github.com/go-text/typesetting v0.3.5
	golang.org/x/image v0.41.0
	golang.org/x/sys v0.36.0
	golang.org/x/text v0.37.0
)

require github.com/go-gst/go-glib v0.0.2 // indirect
