# shellcheck shell=bash
# Installs what the commands need from conda-forge, each group in a prefix of its own under GSTGPU_DEV_HOME.

# shellcheck source=scripts/env.sh
. "$(dirname "${BASH_SOURCE[0]}")/env.sh"

# install_prefix DIR PACKAGE... [+ PACKAGE...] does nothing once DIR holds those packages.
# Those after a + are installed without their dependencies.
install_prefix() (
	local prefix=$1 stamp=$1/conda-meta/gstgpu-packages conda solved=()
	shift
	local wanted=$*
	mkdir -p "$GSTGPU_DEV_HOME"
	exec 9>"$prefix.lock"
	flock 9
	[[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
	conda=$(type -P micromamba mamba conda | head -n 1) || true
	# shellcheck disable=SC2016
	[[ -n $conda ]] || die "$1 has to come from conda-forge, and there is no micromamba, mamba or conda on PATH. This installs one:"$'\n''  "${SHELL}" <(curl -L micro.mamba.pm/install.sh)'
	while (($#)) && [[ $1 != + ]]; do solved+=("$1") && shift; done
	local options=(--quiet --yes --prefix "$prefix" --override-channels --channel conda-forge)
	echo "dev: installing $(basename "$prefix") into $prefix" >&2
	rm -rf "$prefix"
	"$conda" create "${options[@]}" "${solved[@]}" >&2
	(($# == 0)) || "$conda" install "${options[@]}" --no-deps "${@:2}" >&2
	echo "$wanted" >"$stamp"
)

need_go() {
	command -v go >/dev/null || die "Go is not on PATH: install 1.26 or newer from https://go.dev/dl/"
	command -v "$(go env CC)" >/dev/null || die "there is no C compiler: install gcc (Debian and Ubuntu: apt install build-essential)"
}

# borrow_good_plugins PREFIX gives GStreamer 1.20 the good plugins that the tests and the demo use. We cannot get those of 1.20
# from conda-forge, but GStreamer loads the plugins of an older version.
borrow_good_plugins() {
	local plugin good=$GSTGPU_DEV_HOME/good-1.18
	install_prefix "$good" gst-plugins-good=1.18.5 --no-deps
	for plugin in videocrop videofilter videobox imagefreeze deinterlace debug multifile isomp4 png; do
		[[ -e $1/lib/gstreamer-1.0/libgst$plugin.so ]] || ln -sf "$good/lib/gstreamer-1.0/libgst$plugin.so" "$1/lib/gstreamer-1.0/"
	done
}

# install_gstreamer VERSION makes a private GStreamer, with as many of its plugins as conda-forge has.
install_gstreamer() {
	local prefix tool packages headers=(zlib expat libgl-devel libegl-devel xorg-xorgproto)
	prefix=$(private_prefix "$1")
	case $1 in
	# With Ubuntu 22.04's GLib. The GL headers ask for a newer X11 than this GStreamer allows, and need none of it.
	1.20) packages=({gstreamer,gst-plugins-base}"=1.20.3" glib=2.72 zlib expat xorg-xorgproto pkg-config + lib{glvnd,gl,egl}{,-devel}) ;;
	1.22) packages=({gstreamer,gst-plugins-{base,good}}"=1.22.9" glib "${headers[@]}" pkg-config) ;;
	# The bad plugins, with NVDEC, exist only for 1.24.6, and the good ones not for that. All of 1.24 has one ABI.
	1.24) packages=({gstreamer,gst-plugins-{base,bad}}"=1.24.6" glib "${headers[@]}" pkg-config libjpeg-turbo libpng + gst-plugins-good=1.24.7) ;;
	1.26) packages=({gstreamer,gst-plugins-{base,good,bad}}"=1.26.11" glib "${headers[@]}" pkg-config) ;;
	1.28) packages=({gstreamer,gst-plugins-{base,good,bad}}"=1.28.3" glib "${headers[@]}" meson ninja pkg-config) ;;
	esac
	install_prefix "$prefix" "${packages[@]}"
	[[ $1 != 1.20 ]] || borrow_good_plugins "$prefix"
	mkdir -p "$prefix/tools"
	for tool in "$prefix"/bin/{gst-*,meson,ninja,zstd}; do
		[[ ! -e $tool || -e $prefix/tools/${tool##*/} ]] || ln -sf "../bin/${tool##*/}" "$prefix/tools/"
	done
}

need_gstreamer() {
	need_go
	[[ $GSTGPU_GSTREAMER != system ]] || return 0
	local found
	if [[ ! -d $GSTGPU_GST_PREFIX ]] && found=$(PKG_CONFIG_PATH='' pkg-config --modversion gstreamer-1.0 2>/dev/null); then
		echo "dev: making a private GStreamer $GSTGPU_GSTREAMER beside the system's $found." \
			"The plugin needs $oldest_gstreamer or newer with the base plugins' headers, and go-gst needs $go_gst_gstreamer" >&2
	fi
	install_gstreamer "$GSTGPU_GSTREAMER"
}

# need_go_gst stops a command that cannot do without go-gst, if the GStreamer that was asked for is too old for it.
need_go_gst() {
	need_gstreamer
	has_headers $go_gst_gstreamer || die "this command needs go-gst, and so GStreamer $go_gst_gstreamer or newer: unset GSTGPU_GSTREAMER"
}

# FFmpeg's programs, and its decoders as a plugin for GStreamer 1.28.
need_libav() { install_prefix "$GSTGPU_LIBAV_PREFIX" gst-libav=1.28.1; }

# conda-forge's GStreamer has no software H.264 or H.265 decoder without FFmpeg, which is large and of another version.
need_decoders() {
	[[ $GSTGPU_GSTREAMER == 1.28 ]] || return 0
	need_libav
	mkdir -p "$decoders"
	ln -sf ../gstreamer-1.0/libgstlibav.so "$decoders/"
}

# 13.0 is the last that takes over signal handlers, which a test needs.
need_nvrtc() {
	install_prefix "$GSTGPU_CUDA_PREFIX" cuda-version=13.0 cuda-nvrtc cuda-nvrtc-dev cuda-cudart-dev_linux-64 \
		cuda-nvcc-tools cuda-nvdisasm cuda-cuobjdump
}

# The build for the CPU. Those for GPUs take gigabytes, and each suits only one version of CUDA or ROCm.
need_onnxruntime() { install_prefix "$GSTGPU_ONNXRUNTIME_PREFIX" 'onnxruntime-cpp=1.24.2=*cpu'; }

# use_private_apt [OPTION...] moves a subshell to a temporary folder, and sets apt to an apt-get that keeps its lists and
# downloads there. That needs no root, and changes nothing on the system.
use_private_apt() {
	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	cd "$work" || exit
	mkdir -p lists/partial archives/partial
	apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o APT::Sandbox::User=root "$@")
	"${apt[@]}" update >&2
}

# need_arm64_sysroot DIR unpacks the distribution's GStreamer for arm64 there, with all that it depends on.
need_arm64_sysroot() (
	[[ -d $1 ]] && return
	local deb link
	echo "dev: unpacking GStreamer for arm64 into $1" >&2
	use_private_apt -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null -o Debug::NoLocking=1
	"${apt[@]}" install --download-only --no-install-recommends libgstreamer-plugins-base1.0-dev gstreamer1.0-{tools,plugins-base} >&2
	rm -rf "$1.part"
	mkdir -p "$1.part/usr/lib"
	ln -s usr/lib "$1.part/lib"
	for deb in archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$1.part"
	done
	# An absolute link would lead out of the sysroot.
	find "$1.part/usr/lib" -lname '/*' | while read -r link; do ln -sfn "$1$(readlink "$link")" "$link"; done
	mv "$1.part" "$1"
)

# The HIP stand-in is written against the real headers. conda-forge has none, so they are Debian's.
need_hip_headers() (
	[[ -d $GSTGPU_ROCM_PREFIX/include/hip || -d /usr/include/hip ]] && return
	command -v apt-get >/dev/null || die "the tests need HIP's headers in /usr/include/hip: install your distribution's HIP development package"
	use_private_apt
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

need_rocm() {
	install_prefix "$GSTGPU_ROCM_PREFIX" hip-runtime-amd=6.3.3 rocr-runtime=6.3.3 llvm-tools=19
	need_hip_headers
}

need_python() {
	install_prefix "$GSTGPU_DEV_HOME/python" python=3.12 numpy pillow 'py-opencv=*=headless*' pygobject
	mkdir -p "$GSTGPU_DEV_HOME/python/tools"
	[[ -e $GSTGPU_DEV_HOME/python/tools/python3 ]] || ln -sf ../bin/python3 "$GSTGPU_DEV_HOME/python/tools/"
	prepend PATH "$GSTGPU_DEV_HOME/python/tools"
}

# The test of meson.build uses Debian 12's version of meson.
need_meson() {
	export GSTGPU_MESON_PREFIX=$GSTGPU_DEV_HOME/meson
	install_prefix "$GSTGPU_MESON_PREFIX" meson=1.0.1 python=3.11 ninja
}

# Ubuntu 24.04's compiler, which gives up on some loops that Debian's vectorises.
need_gcc13() {
	export GSTGPU_GCC13_PREFIX=$GSTGPU_DEV_HOME/gcc13
	install_prefix "$GSTGPU_GCC13_PREFIX" gcc=13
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
	mkdir -p "$1/lib" "$1/plugins" "$1/orc"
	cp "$(pkg-config --variable=pluginsdir gstreamer-1.0)/libgstcoreelements.so" "$1/plugins/"
	for plugin in /usr/lib{,64,/*-linux-gnu}/gstreamer-1.0/libgstvideoconvertscale.so; do
		[[ -f $plugin ]] || continue
		cp "$plugin" "$1/plugins/"
		LD_LIBRARY_PATH='' libraries "$plugin" | grep -E 'libgstvideo|liborc' | xargs cp -t "$1/lib"
	done
	for plugin in /usr/lib{,64,/*-linux-gnu}/gstreamer-1.0/libgstdeinterlace.so; do
		[[ -f $plugin ]] || continue
		cp "$plugin" "$(LD_LIBRARY_PATH='' libraries "$plugin" | grep liborc)" "$1/orc/"
	done
	for swscale in /usr/lib{,64,/*-linux-gnu}/libswscale.so.?; do
		[[ -f $swscale ]] || continue
		cp "$swscale" "$1/lib/libswscale.so"
		LD_LIBRARY_PATH='' libraries "$swscale" | { grep -vE 'libstdc|libgcc' || true; } | xargs cp -t "$1/lib"
	done
}

# licences prints our licence, and those of the Go code that is linked into the plugin and the command.
licences() {
	local name dir
	cat "$root/LICENSE"
	while read -r name dir; do
		printf '\n\nThe binaries include %s, under this licence:\n\n' "$name"
		cat "$dir/LICENSE"
		if [[ $name == golang.org/x/image ]]; then
			printf '\n\nThe binaries include its font Go Medium:\n\n'
			cat "$dir/font/gofont/ttfs/README"
		fi
	done < <(go -C "$root" list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./plugin/libgstgpu ./cmd/gstgpu | sort -u)
	# A package may have a licence beside its module's, as the port of HarfBuzz that shapes text has.
	while read -r name dir; do
		[[ -f $dir/LICENSE ]] || continue
		printf '\n\nThe binaries include %s, under this licence:\n\n' "$name"
		cat "$dir/LICENSE"
	done < <(go -C "$root" list -deps -f '{{if and .Module (ne .Dir .Module.Dir)}}{{.ImportPath}} {{.Dir}}{{end}}' ./plugin/libgstgpu ./cmd/gstgpu)
	printf '\n\nThe binaries include the Go runtime and standard library, under this licence:\n\n'
	# Distributions' packages of Go keep its licence elsewhere.
	cat "$(go env GOROOT)/LICENSE" 2>/dev/null || echo "BSD-3-Clause, Copyright The Go Authors: https://go.dev/LICENSE"
}
