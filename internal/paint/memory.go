package paint

import "github.com/gstgpu/gstgpu/device"

// memory is device memory that grows. Only one stream uses it, so it can be written again at once.
type memory struct{ buffer *device.Buffer }

// reserve makes room, and reports whether that lost the contents.
func (m *memory) reserve(s *device.Stream, size int) (lost bool, err error) {
	if size == 0 || m.buffer != nil && m.buffer.Size() >= size {
		return false, nil
	}
	if err = m.release(s); err == nil {
		m.buffer, err = s.Device().Alloc(max(size+size/4, 16<<10))
	}
	return true, err
}

func (m *memory) pointer() device.Pointer {
	if m.buffer == nil {
		return 0
	}
	return m.buffer.Pointer()
}

func (m *memory) release(s *device.Stream) error {
	old := m.buffer
	if m.buffer = nil; old == nil {
		return nil
	}
	return old.Release(s)
}
