// Package schedules lets the benchmark see which schedule a conversion gets, and time the general one in its place.
package schedules

import "sync/atomic"

// GeneralOnly makes work that is prepared from now on pass over every special schedule.
var GeneralOnly atomic.Bool

// Special names the special schedule that was chosen last, until the benchmark clears it.
var Special atomic.Pointer[string]
