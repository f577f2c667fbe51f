// Package manual has only tests, which run the pipelines in README.md and docs/ and follow their links.
//
// Each gst-launch-1.0 command in a fenced block runs on the CPU device, unless it names a vendor's element or GPU. It
// must end by itself, and follows any "./dev exec go build" in its block.
//
// Its folder holds in.mp4, in.webm, in.png, in.jpg, logo.png, links to the repository's folders, and each fenced block
// of the page whose first line is a comment that names it, such as "// sepia.cu".
//
// The recipes are run whole, on every device, and package recipes checks what they write.
package manual
