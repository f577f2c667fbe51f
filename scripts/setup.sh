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

# conda-forge's GStreamer has no software H.264 or H.265 decoder without FFmpeg, which is large and of another version.
need_decoders() {
	[[ $GSTGPU_GSTREAMER == 1.28 ]] || return 0
	install_prefix "$GSTGPU_DEV_HOME/libav" gst-libav=1.28.1
	mkdir -p "$decoders"
	ln -sf ../gstreamer-1.0/libgstlibav.so "$decoders/"
}

# 13.0 is the last that takes over signal handlers, which a test needs.
need_nvrtc() {
	install_prefix "$GSTGPU_CUDA_PREFIX" cuda-version=13.0 cuda-nvrtc cuda-nvrtc-dev cuda-cudart-dev_linux-64 \
		cuda-nvcc-tools cuda-nvdisasm cuda-cuobjdump
}

# The HIP stand-in is written against the real headers. conda-forge has none, so they are Debian's.
need_hip_headers() (
	[[ -d $GSTGPU_ROCM_PREFIX/include/hip || -d /usr/include/hip ]] && return
	command -v apt-get >/dev/null || die "the tests need HIP's headers in /usr/include/hip: install your distribution's HIP development package"
	local work
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	cd "$work"
	mkdir -p lists/partial
	local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User=root)
	"${apt[@]}" update
	"${apt[@]}" download libamdhip64-dev
	dpkg -x libamdhip64-dev_*.deb .
	mv usr/include/hip "$GSTGPU_ROCM_PREFIX/include/"
)

# The GL tests use the machine's EGL driver, or else Mesa's software one.
need_egl() {
	compgen -G '/usr/share/glvnd/egl_vendor.d/*.json' >/dev/null && return
	local mesa=$GSTGPU_DEV_HOME/mesa
	install_prefix "$mesa" mesa-llvmpipe
	export __EGL_VENDOR_LIBRARY_FILENAMES=$mesa/egl.json
	echo "{\"file_format_version\": \"1.0.0\", \"ICD\": {\"library_path\": \"$mesa/lib/libEGL_mesa.so.0\"}}" >"$mesa/egl.json"
}

# need_test_tools brings both GPU compilers, GL, and the Python that the tests compare with.
need_test_tools() {
	need_nvrtc
	install_prefix "$GSTGPU_ROCM_PREFIX" hip-runtime-amd=6.3.3 rocr-runtime=6.3.3 llvm-tools=19
	need_hip_headers
	need_egl
	install_prefix "$GSTGPU_DEV_HOME/python" python=3.12 numpy pillow 'py-opencv=*=headless*' pygobject
	mkdir -p "$GSTGPU_DEV_HOME/python/tools"
	ln -sf ../bin/python3 "$GSTGPU_DEV_HOME/python/tools/"
	prepend PATH "$GSTGPU_DEV_HOME/python/tools"
}

need_linter() {
	install_prefix "$GSTGPU_DEV_HOME/lint" golangci-lint=2.12.2 --no-deps
	prepend PATH "$GSTGPU_DEV_HOME/lint/bin"
}

# libraries FILE... lists the shared libraries that the files need, other than the C library's own.
libraries() {
	{ ldd "$@" 2>/dev/null || true; } | awk '$2 == "=>" && $3 ~ /^\// && $1 !~ /^lib(c|m|dl|rt|pthread|resolv|util)\.so/ && !seen[$1]++ { print $3 }'
}

# gather_baseline DIR copies in the CPU rows' peers: the distribution's videoconvertscale, which unlike conda-forge's
# is built with ORC, and its swscale. The benchmark reports what is missing.
gather_baseline() {
	local plugin swscale
	rm -rf "$1"
	mkdir -p "$1/lib" "$1/plugins"
	cp "$(pkg-config --variable=pluginsdir gstreamer-1.0)/libgstcoreelements.so" "$1/plugins/"
	for plugin in /usr/lib{,64,/*-linux-gnu}/gstreamer-1.0/libgstvideoconvertscale.so; do
		[[ -f $plugin ]] || continue
		cp "$plugin" "$1/plugins/"
		LD_LIBRARY_PATH='' libraries "$plugin" | grep -E 'libgstvideo|liborc' | xargs cp -t "$1/lib"
	done
	for swscale in /usr/lib{,64,/*-linux-gnu}/libswscale.so.?; do
		[[ -f $swscale ]] || continue
		cp "$swscale" "$1/lib/libswscale.so"
		LD_LIBRARY_PATH='' libraries "$swscale" | { grep -vE 'libstdc|libgcc' || true; } | xargs cp -t "$1/lib"
	done
}

# use_scratch keeps a run away from the user's registry, kernel cache, plugins and settings.
use_scratch() {
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	GOCACHE=$(go env GOCACHE)
	unset "${!GST_GPU_@}" "${!GST_HIP_@}" "${!GST_PLUGIN_PATH@}" "${!GST_REGISTRY@}" GST_PLUGIN_FEATURE_RANK
	# A nested run keeps the kernels that the outer one has compiled.
	export GSTGPU_TEST_CACHE=${GSTGPU_TEST_CACHE:-$scratch/cache}
	export GOCACHE XDG_CACHE_HOME=$GSTGPU_TEST_CACHE XDG_DATA_HOME=$scratch/data CUDA_CACHE_PATH=$scratch/cuda
	export GST_REGISTRY=$scratch/registry.bin GST_GL_PLATFORM=egl GST_GL_WINDOW=surfaceless
	use_build
	# Scanned once here, so that test binaries do not each scan at their start.
	gst-inspect-1.0 --exists gpuconvertscale || die "GStreamer did not load the plugin: try ./dev exec gst-inspect-1.0 $build/libgstgpu.so"
}
