# shellcheck shell=bash
# Where the tools are and how Go is called. Every script sources this; it installs and prints nothing.

set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
export GSTGPU_DEV_HOME=${GSTGPU_DEV_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/gstgpu-dev}
export GSTGPU_CUDA_PREFIX=$GSTGPU_DEV_HOME/cuda GSTGPU_ROCM_PREFIX=$GSTGPU_DEV_HOME/rocm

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

# GSTGPU_GSTREAMER is system, 1.28 or 1.26. It is exported so that a nested ./dev makes the same choice.
if [[ -z ${GSTGPU_GSTREAMER-} ]]; then
	GSTGPU_GSTREAMER=1.28
	if pkg-config --atleast-version=1.26 gstreamer-{,app-,video-,gl-}1.0 2>/dev/null && command -v gst-launch-1.0 >/dev/null; then
		GSTGPU_GSTREAMER=system
	fi
fi
build=$root/build
# shellcheck disable=SC2034
decoders=$GSTGPU_DEV_HOME/libav/lib/decoders
case $GSTGPU_GSTREAMER in
system) GSTGPU_GST_PREFIX=$(pkg-config --variable=prefix gstreamer-1.0) ;;
1.28) GSTGPU_GST_PREFIX=$GSTGPU_DEV_HOME/gstreamer ;;
1.26)
	GSTGPU_GST_PREFIX=$GSTGPU_DEV_HOME/gstreamer-1.26
	build=$root/build-1.26
	# Go's cache does not notice other headers, but it does notice other flags.
	CGO_CFLAGS+=" -DGSTGPU_GSTREAMER_1_26"
	;;
*) die "GSTGPU_GSTREAMER is $GSTGPU_GSTREAMER: use system, 1.28 or 1.26" ;;
esac
export GSTGPU_GSTREAMER GSTGPU_GST_PREFIX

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
