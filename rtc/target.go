package rtc

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Target is what to compile for: [Host], an NVIDIA architecture such as "sm_90", or an AMD one such as "gfx942"
// or "gfx90a:xnack-".
type Target string

// Host is the processor that this process runs on.
const Host Target = "host"

// ErrTarget is wrapped by the error for a target that is malformed, or that the compiler at hand does not know.
var ErrTarget = errors.New("unsupported target")

var (
	nvidiaTarget = regexp.MustCompile(`^(?:sm|compute)_([1-9][0-9][0-9]?)([af]?)$`)
	amdTarget    = regexp.MustCompile(`^gfx[1-9][0-9]?[0-9][0-9a-f](:sramecc[+-])?(:xnack[+-])?$`)

	targetOptions = []string{"--gpu-architecture", "--offload-arch", "-arch", "--amdgpu-target", "-mcpu"}
)

// ParseTarget reads a target, bare or in either vendor's option: --gpu-architecture=sm_90, --offload-arch=gfx942.
// It takes compute_90 for sm_90 and cpu for host. Whether a compiler knows the target shows only when compiling.
func ParseTarget(s string) (Target, error) {
	name := s
	if option, value, ok := strings.Cut(s, "="); ok && slices.Contains(targetOptions, option) {
		name = value
	}
	switch {
	case name == string(Host) || name == "cpu":
		return Host, nil
	case nvidiaTarget.MatchString(name):
		return Target(strings.Replace(name, "compute_", "sm_", 1)), nil
	case amdTarget.MatchString(name):
		return Target(name), nil
	}
	return "", fmt.Errorf("%w %q: name one such as sm_90, gfx942 or host; gstgpu devices lists this host's", ErrTarget, s)
}

// Kind gives the compiler that a target needs, or Any for a malformed one.
func (t Target) Kind() Kind {
	switch {
	case t == Host:
		return HostC
	case nvidiaTarget.MatchString(string(t)):
		return NVRTC
	case amdTarget.MatchString(string(t)):
		return HIPRTC
	}
	return Any
}

// takeTarget moves a target named in options, which wins over t, out of them. That way every target is checked.
func takeTarget(t Target, options []string) (Target, []string, error) {
	name, rest := string(t), make([]string, 0, len(options))
	for i := 0; i < len(options); i++ {
		option, value, joined := strings.Cut(strings.Replace(strings.TrimSpace(options[i]), " ", "=", 1), "=")
		switch {
		case t == Host || !slices.Contains(targetOptions, option):
			rest = append(rest, options[i])
		case joined:
			name = value
		case i+1 < len(options):
			i++
			name = options[i]
		default:
			name = ""
		}
	}
	t, err := ParseTarget(name)
	return t, rest, err
}
