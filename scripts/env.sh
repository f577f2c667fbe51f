# shellcheck shell=bash
# Where the tools are and how Go is called. Every script sources this; it installs and prints nothing.

set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
export GSTGPU_DEV_HOME=${GSTGPU_DEV_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/gstgpu-dev}
export GSTGPU_CUDA_PREFIX=$GSTGPU_DEV_HOME/cuda GSTGPU_ROCM_PREFIX=$GSTGPU_DEV_HOME/rocm GSTGPU_LIBAV_PREFIX=$GSTGPU_DEV_HOME/libav
export GSTGPU_ONNXRUNTIME_PREFIX=$GSTGPU_DEV_HOME/onnxruntime

# Go's cache is keyed by these, and go-gst takes minutes to compile, so every command uses the same.
export CGO_CFLAGS=-O2 CGO_LDFLAGS=-O2 GOFLAGS="-buildvcs=false -buildmode=pie"

die() {
	echo "dev: $*" >&2
	exit 1
}

# prepend VARIABLE DIR puts DIR first in a search path, once.
prepend() {
	[[ :${!1-}: == *":$2:"* ]] || export "$1=$2${!1:+:${!1}}"
}

# The oldest GStreamer that the plugin builds against, and the oldest that go-gst does.
oldest_gstreamer=1.20 go_gst_gstreamer=1.26

# has_headers VERSION says whether pkg-config finds that GStreamer or a newer one.
has_headers() {
	pkg-config --atleast-version="$1" gstreamer-{,app-,video-,gl-}1.0 2>/dev/null
}

# suits_go_gst says whether this GStreamer is new enough for go-gst, and has the tools that tests and bundles use.
suits_go_gst() {
	has_headers $go_gst_gstreamer && command -v gst-launch-1.0 >/dev/null
}

# private_prefix VERSION gives the folder of a private GStreamer.
private_prefix() {
	if [[ $1 == 1.28 ]]; then echo "$GSTGPU_DEV_HOME/gstreamer"; else echo "$GSTGPU_DEV_HOME/gstreamer-$1"; fi
}

# Without a choice in GSTGPU_GSTREAMER, the system's is used if it has headers. A command that needs more of it defines
# system_will_do before it sources this file. If that fails, the private 1.28 stands in, with a build folder of its own.
# The choice is exported, so that a nested ./dev makes the same one.
if [[ -z ${GSTGPU_GSTREAMER-} ]]; then
	GSTGPU_GSTREAMER=1.28
	if has_headers $oldest_gstreamer; then
		if ! declare -F system_will_do >/dev/null || system_will_do; then
			GSTGPU_GSTREAMER=system
		else
			export GSTGPU_STANDING_IN=1
		fi
	fi
fi

# Go's cache does not notice other headers, but it does notice other flags, so each GStreamer has its own.
build=$root/build
case $GSTGPU_GSTREAMER in
system)
	if ! has_headers $oldest_gstreamer; then
		found=$(pkg-config --modversion gstreamer-video-1.0 2>/dev/null) || found=none
		die "gstgpu needs the headers of GStreamer $oldest_gstreamer or newer, and of its base plugins with GL; this system has $found." \
			"Install them (Debian and Ubuntu: libgstreamer-plugins-base1.0-dev), or unset GSTGPU_GSTREAMER to get a private GStreamer"
	fi
	GSTGPU_GST_PREFIX=$(pkg-config --variable=prefix gstreamer-1.0)
	CGO_CFLAGS+=" -DGSTGPU_SYSTEM_GSTREAMER_$(pkg-config --modversion gstreamer-1.0 | tr . _)"
	;;
1.28)
	GSTGPU_GST_PREFIX=$(private_prefix 1.28)
	build+=${GSTGPU_STANDING_IN:+-1.28}
	;;
1.20 | 1.22 | 1.24 | 1.26)
	GSTGPU_GST_PREFIX=$(private_prefix "$GSTGPU_GSTREAMER")
	build+=-$GSTGPU_GSTREAMER
	CGO_CFLAGS+=" -DGSTGPU_GSTREAMER_${GSTGPU_GSTREAMER/./_}"
	;;
*) die "GSTGPU_GSTREAMER is $GSTGPU_GSTREAMER: use system, 1.20, 1.22, 1.24, 1.26 or 1.28 (gstgpu needs GStreamer $oldest_gstreamer or newer)" ;;
esac
export GSTGPU_GSTREAMER GSTGPU_GST_PREFIX
# shellcheck disable=SC2034
decoders=$GSTGPU_LIBAV_PREFIX/lib/decoders

if [[ $GSTGPU_GSTREAMER != system ]]; then
	prepend PKG_CONFIG_PATH "$GSTGPU_GST_PREFIX/share/pkgconfig"
	prepend PKG_CONFIG_PATH "$GSTGPU_GST_PREFIX/lib/pkgconfig"
	export LD_RUN_PATH=$GSTGPU_GST_PREFIX/lib
	# A folder of links, because the prefix's own bin/ would also shadow the user's python and much else.
	prepend PATH "$GSTGPU_GST_PREFIX/tools"
	command -v pkg-config >/dev/null || PATH+=:$GSTGPU_GST_PREFIX/bin
fi

# use_build puts the built plugin and command in reach.
use_build() {
	prepend PATH "$build"
	prepend GST_PLUGIN_PATH "$build"
	[[ $GSTGPU_GSTREAMER == system ]] || prepend LD_LIBRARY_PATH "$GSTGPU_GST_PREFIX/lib"
}

# modules lists the folder of each Go module in the checkout.
modules() {
	(cd "$root" && find . -name go.mod -not -path './.*' -not -path '*/testdata/*' -printf "$root/%h\n" | sort)
}

# buildable PACKAGE... lists the folders of those packages that have tests, leaving out the ones that need go-gst where
# this GStreamer is too old for it.
buildable() {
	local unusable='^$'
	has_headers $go_gst_gstreamer || unusable=github.com/go-gst/
	go list -e -test -f '{{.ImportPath}} {{.Deps}} {{"\t"}}{{.Dir}}' "$@" | awk -F '\t' -v unusable="$unusable" '$1 ~ /^[^ ]*\.test / && $1 !~ unusable { print $2 }'
}
