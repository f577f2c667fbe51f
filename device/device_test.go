package device_test

import (
	"testing"

	"github.com/gstgpu/gstgpu/internal/devtest"
)

func TestSuite(t *testing.T) { devtest.Each(t, devtest.Suite) }
