# shellcheck shell=bash
# What the stages of ./dev test share.

# The whole suite needs go-gst.
system_will_do() { suits_go_gst; }
# shellcheck source=scripts/setup.sh
. "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
cd "$root" || exit

# ./dev lint runs go vet.
# shellcheck disable=SC2034
go_test=(go test -count=1 -timeout=45m -vet=off)

# These tests go through every format, ratio or driver call, or build the module afresh, and take minutes. The stage exhaustive
# runs them, and the stage suite all the others.
exhaustive='TestEveryCommonFormatInAndOut|TestEveryRareFormatInAndOut|TestFixedRatios|TestRandomGeometry'
exhaustive+='|TestEveryFormatOfTheTemplatesGoesInAndOut|TestEveryFormatCompilesWithNVRTC|TestEveryFormatMatchesTheReference'
exhaustive+='|TestEachDriverCallFails|TestNewModuleGetsUsFromGit'

# packages_with PATTERN lists the packages that have a test whose name starts with a match.
packages_with() {
	local dir
	buildable ./... | while read -r dir; do ! grep -qE "^func $1" "$dir"/*_test.go || echo "$dir"; done
}

# use_scratch keeps a run away from the user's registry, kernel cache, plugins and settings.
use_scratch() {
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	GOCACHE=$(go env GOCACHE)
	unset "${!GST_GPU_@}" "${!GST_HIP_@}" "${!GST_PLUGIN_PATH@}" "${!GST_REGISTRY@}" GST_PLUGIN_FEATURE_RANK
	export GSTGPU_TEST_CACHE=${GSTGPU_TEST_CACHE:-$scratch/cache}
	export GOCACHE XDG_CACHE_HOME=$GSTGPU_TEST_CACHE XDG_DATA_HOME=$scratch/data CUDA_CACHE_PATH=$scratch/cuda
	export GST_REGISTRY=$scratch/registry.bin GST_GL_PLATFORM=egl GST_GL_WINDOW=surfaceless
	# A critical would be printed in the user's process, so it fails a test.
	export G_DEBUG=fatal-criticals
}

# scan_plugins fills the registry once, so that test binaries do not each do it at their start.
scan_plugins() {
	gst-inspect-1.0 gpuconvertscale >/dev/null || die "GStreamer did not load the plugin: try ./dev exec gst-inspect-1.0 $build/libgstgpu.so"
}

# prepare PACKAGE... installs and builds what the tests of those packages use, and nothing else. A tool is used if its
# variable or its name stands in those tests, or in a package under test/ that they import.
prepare() {
	local sources
	need_go
	# shellcheck disable=SC2016
	sources=$(go list -e -deps -test -tags=stage -f '{{if and .Module .Module.Main}}{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}
{{end}}{{range .CgoFiles}}{{$dir}}/{{.}}
{{end}}{{end}}' "$@" | grep -E "^$root/(test/.*|[^/].*_test)\.go$" | grep -vE '//|/test/devtest/' | sort -u) || true
	mentions() { [[ -n $(xargs -r -d '\n' grep -slE "$1" <<<"$sources") ]]; }

	local gstreamer=''
	if [[ $(go list -e -deps -test -tags=stage -f '{{.CgoPkgConfig}}' "$@") == *gstreamer* ]] || mentions 'GSTGPU_GST_PREFIX|gst-(launch|inspect)'; then
		gstreamer=1
		scripts/build
		need_egl
	fi
	if mentions GSTGPU_CUDA_PREFIX || [[ -e /dev/nvidiactl ]]; then need_nvrtc; fi
	if mentions GSTGPU_ROCM_PREFIX; then need_rocm; fi
	if mentions GSTGPU_MESON_PREFIX; then need_meson; fi
	if mentions GSTGPU_GCC13_PREFIX; then need_gcc13; fi
	if mentions GSTGPU_LIBAV_PREFIX; then need_libav; fi
	if mentions GSTGPU_ONNXRUNTIME_PREFIX; then need_onnxruntime; fi
	if mentions python3; then need_python; fi
	use_scratch
	use_build
	[[ -z $gstreamer ]] || scan_plugins
}
