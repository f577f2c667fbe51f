# shellcheck shell=bash
# Installs what the commands need from conda-forge, each group in a prefix of its own under GSTGPU_DEV_HOME.

# shellcheck source=scripts/env.sh
. "$(dirname "${BASH_SOURCE[0]}")/env.sh"

# install_prefix DIR PACKAGE... does nothing once DIR holds those packages.
install_prefix() (
	local prefix=$1 stamp=$1/conda-meta/gstgpu-packages conda verb=create
	shift
	mkdir -p "$GSTGPU_DEV_HOME"
	exec 9>"$prefix.lock"
	flock 9
	[[ -f $stamp && $(<"$stamp") == "$*" ]] && return
	conda=$(type -P micromamba mamba conda | head -n 1) || true
	# shellcheck disable=SC2016
	[[ -n $conda ]] || die "$1 has to come from conda-forge, and there is no micromamba, mamba or conda on PATH. This installs one:"$'\n''  "${SHELL}" <(curl -L micro.mamba.pm/install.sh)'
	if [[ -f $stamp ]]; then verb=install; else rm -rf "$prefix"; fi
	echo "dev: installing $(basename "$prefix") into $prefix" >&2
	"$conda" "$verb" --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
	echo "$*" >"$stamp"
)

need_gstreamer() {
	command -v go >/dev/null || die "Go is not on PATH: install 1.26 or newer from https://go.dev/dl/"
	command -v "$(go env CC)" >/dev/null || die "there is no C compiler: install gcc (Debian and Ubuntu: apt install build-essential)"
	if [[ $GSTGPU_GSTREAMER == system ]]; then
		if ! command -v meson >/dev/null || ! command -v ninja >/dev/null; then
			install_prefix "$GSTGPU_DEV_HOME/meson" meson ninja
			PATH+=:$GSTGPU_DEV_HOME/meson/bin
		fi
		return
	fi
	local version=1.28.3 tool
	[[ $GSTGPU_GSTREAMER == 1.26 ]] && version=1.26.11
	install_prefix "$GSTGPU_GST_PREFIX" {gstreamer,gst-plugins-{base,good,bad}}="$version" \
		glib zlib expat libgl-devel libegl-devel xorg-xorgproto meson ninja pkg-config
	mkdir -p "$GSTGPU_GST_PREFIX/tools"
	for tool in "$GSTGPU_GST_PREFIX"/bin/{gst-*,meson,ninja,zstd}; do
		[[ -e $GSTGPU_GST_PREFIX/tools/${tool##*/} ]] || ln -sf "../bin/${tool##*/}" "$GSTGPU_GST_PREFIX/tools/"
	done
}

need_nvrtc() {
	install_prefix "$GSTGPU_CUDA_PREFIX" cuda-version=13.2 cuda-nvrtc cuda-nvrtc-dev cuda-cudart-dev_linux-64 \
		cuda-nvcc-tools cuda-nvdisasm cuda-cuobjdump
}

# need_test_tools brings both GPU compilers, and the Python that the tests compare with.
need_test_tools() {
	need_nvrtc
	install_prefix "$GSTGPU_ROCM_PREFIX" hip-runtime-amd=6.3.3 rocr-runtime=6.3.3 llvm-tools=19
	install_prefix "$GSTGPU_DEV_HOME/python" python=3.12 numpy pillow 'py-opencv=*=headless*' pygobject
	mkdir -p "$GSTGPU_DEV_HOME/python/tools"
	ln -sf ../bin/python3 "$GSTGPU_DEV_HOME/python/tools/"
	prepend PATH "$GSTGPU_DEV_HOME/python/tools"
}

need_linter() {
	install_prefix "$GSTGPU_DEV_HOME/lint" golangci-lint=2.12.2 --no-deps
	prepend PATH "$GSTGPU_DEV_HOME/lint/bin"
}

# use_scratch keeps a run away from the user's registry, kernel cache, plugins and settings.
use_scratch() {
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	GOCACHE=$(go env GOCACHE)
	unset "${!GST_GPU_@}" "${!GST_HIP_@}" "${!GST_PLUGIN_PATH@}" "${!GST_REGISTRY@}" GST_PLUGIN_FEATURE_RANK
	export GOCACHE XDG_CACHE_HOME=$scratch/cache XDG_DATA_HOME=$scratch/data CUDA_CACHE_PATH=$scratch/cuda
	export GST_REGISTRY=$scratch/registry.bin GST_GL_PLATFORM=egl GST_GL_WINDOW=surfaceless
	use_build
	# Scanned once here, so that test binaries do not each scan at their start.
	gst-inspect-1.0 --exists gpuconvertscale || die "GStreamer did not load the plugin: try ./dev exec gst-inspect-1.0 $build/libgstgpu.so"
}
