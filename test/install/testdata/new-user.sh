#!/bin/sh
# What a user does on a minimal Debian. It installs packages, so it runs only inside a throwaway root.
set -eux
cd /trial
install() { DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null; }

# The package's own dependencies must be enough to load the plugin and to compile and run a kernel.
install ./gstgpu_*.deb
if ldd -r /usr/lib/*/gstreamer-1.0/libgstgpu.so 2>&1 | grep -E 'not found|undefined symbol'; then exit 1; fi
gstgpu doctor
test -z "$(dpkg --verify gstgpu)"
# They bring no g++, which only a kernel with vector operators asks for.
echo 'DEVICE float4 pixel(Image in, int x, int y, Params p) { return 1 - at(in, x, y); }' >negative.cu
gstgpu check negative.cu | grep 'install g++'

install gstreamer1.0-tools gstreamer1.0-plugins-good gstreamer1.0-plugins-bad
gst-launch-1.0 -q filesrc location=in.yuv ! rawvideoparse format=i420 width=1280 height=720 framerate=30/1 ! \
	openh264enc bitrate=8000000 ! h264parse ! mp4mux ! filesink location=in.mp4

gst-launch-1.0 filesrc location=in.mp4 ! decodebin ! gpuconvertscale ! video/x-raw,format=I420,width=640,height=360 ! \
	openh264enc ! h264parse ! mp4mux ! filesink location=out.mp4

# videoconvert removes the padding that the decoder leaves after each row.
gst-launch-1.0 -q filesrc location=out.mp4 ! decodebin ! video/x-raw,width=640,height=360,framerate=30/1 ! \
	videoconvert ! video/x-raw,format=YV12 ! filesink location=out.yuv
gst-launch-1.0 -q videotestsrc num-buffers=1 ! gpukernel location=/usr/share/gstgpu/kernels/sepia.cu ! fakesink

install gstreamer1.0-x
(cd ladder && cp /usr/share/gstgpu/kernels/logo.cu . && sh -e recipe.sh)

dpkg --purge gstgpu
if gst-inspect-1.0 gpuconvertscale; then exit 1; fi
