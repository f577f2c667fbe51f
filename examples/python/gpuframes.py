"""Frames of a GStreamer pipeline, left in device memory. Needs only ctypes; the layouts are those of memory/gstgpu.h."""

import ctypes as c
from collections.abc import Iterator
from dataclasses import dataclass

MAP_READ, MAP_GPU = 1, 1 << 20
NVIDIA, AMD, CPU = 1, 2, 3
_STATE_NULL, _STATE_PLAYING, _MESSAGE_EOS, _MESSAGE_ERROR, _POLL_NANOSECONDS = 1, 4, 1, 2, 100_000_000


class GpuMemory(c.Structure):
    _fields_ = [
        ("memory", c.c_uint64 * 14),  # GstMemory
        ("version", c.c_uint32),
        ("vendor", c.c_int32),
        ("device_id", c.c_int32),
        ("n_planes", c.c_uint32),
        ("context", c.c_uint64),
        ("ready", c.c_uint64),
        ("offset", c.c_uint64 * 4),
        ("pitch", c.c_uint64 * 4),
    ]


class _MapInfo(c.Structure):
    _fields_ = [("memory", c.c_void_p), ("flags", c.c_int), ("data", c.c_void_p), ("rest", c.c_size_t * 10)]


class _Message(c.Structure):
    _fields_ = [("mini_object", c.c_uint64 * 8), ("type", c.c_int)]


class _GError(c.Structure):
    _fields_ = [("domain", c.c_uint32), ("code", c.c_int), ("message", c.c_char_p)]


# The library's dependencies, GStreamer's core among them, are searched too.
gst = c.CDLL("libgstapp-1.0.so.0")
_p = c.c_void_p
for _name, _result, *_arguments in [
    ("gst_init", None, _p, _p),
    ("gst_parse_launch", _p, c.c_char_p, _p),
    ("gst_bin_get_by_name", _p, _p, c.c_char_p),
    ("gst_element_get_bus", _p, _p),
    ("gst_element_set_state", c.c_int, _p, c.c_int),
    ("gst_bus_timed_pop_filtered", c.POINTER(_Message), _p, c.c_uint64, c.c_int),
    ("gst_message_parse_error", None, _p, _p, _p),
    ("gst_app_sink_try_pull_sample", _p, _p, c.c_uint64),
    ("gst_app_sink_is_eos", c.c_int, _p),
    ("gst_sample_get_buffer", _p, _p),
    ("gst_buffer_peek_memory", c.POINTER(GpuMemory), _p, c.c_uint),
    ("gst_memory_is_type", c.c_int, _p, c.c_char_p),
    ("gst_memory_map", c.c_int, _p, _p, c.c_int),
    ("gst_memory_unmap", None, _p, _p),
    ("gst_mini_object_unref", None, _p),
    ("gst_object_unref", None, _p),
    ("g_error_free", None, _p),
]:
    getattr(gst, _name).restype, getattr(gst, _name).argtypes = _result, _arguments


@dataclass(frozen=True)
class Frame:
    """An RGB picture on a device. It is valid, for reading, until the next one is asked for."""

    vendor: int
    device_id: int
    address: int
    pitch: int
    width: int
    height: int

    def _interface(self, on_gpu: bool) -> dict[str, object]:
        if on_gpu == (self.vendor == CPU):
            raise AttributeError("the frame is on another kind of device")
        return {
            "version": 3,
            "typestr": "|u1",
            "shape": (self.height, self.width, 3),
            "strides": (self.pitch, 3, 1),
            "data": (self.address, not on_gpu),  # PyTorch refuses a read-only array
        }

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        return self._interface(on_gpu=True)

    @property
    def __array_interface__(self) -> dict[str, object]:
        return self._interface(on_gpu=False)


def frames(source: str, width: int, height: int) -> Iterator[Frame]:
    """Yields the video of a pipeline such as "videotestsrc", converted on the device to RGB of this size."""
    description = (
        f"{source} ! gpuconvertscale ! video/x-raw(memory:GPUMemory),format=RGB,width={width},height={height} "
        "! appsink name=sink sync=false max-buffers=2"
    )
    pipeline = parse(description)
    sink, bus = gst.gst_bin_get_by_name(pipeline, b"sink"), gst.gst_element_get_bus(pipeline)
    try:
        gst.gst_element_set_state(pipeline, _STATE_PLAYING)
        while sample := _next_sample(sink, bus):
            try:
                yield from _mapped(gst.gst_sample_get_buffer(sample), width, height)
            finally:
                gst.gst_mini_object_unref(sample)
    finally:
        gst.gst_element_set_state(pipeline, _STATE_NULL)
        for held in sink, bus, pipeline:
            gst.gst_object_unref(held)


def play(description: str) -> None:
    """Runs a pipeline to its end."""
    pipeline = parse(description)
    bus = gst.gst_element_get_bus(pipeline)
    try:
        gst.gst_element_set_state(pipeline, _STATE_PLAYING)
        while not (message := gst.gst_bus_timed_pop_filtered(bus, _POLL_NANOSECONDS, _MESSAGE_EOS | _MESSAGE_ERROR)):
            pass  # Python sees Ctrl-C only between calls
        _raise_if_error(message)
    finally:
        gst.gst_element_set_state(pipeline, _STATE_NULL)
        for held in bus, pipeline:
            gst.gst_object_unref(held)


def parse(description: str) -> int:
    """Gives a new pipeline, for the caller to release."""
    gst.gst_init(None, None)
    error = c.POINTER(_GError)()
    pipeline = gst.gst_parse_launch(description.encode(), c.byref(error))
    if error:
        if pipeline:
            gst.gst_object_unref(pipeline)
        raise _exception(error)
    return pipeline


def check(bus: int) -> None:
    """Raises the first error that is on a bus."""
    if message := gst.gst_bus_timed_pop_filtered(bus, 0, _MESSAGE_ERROR):
        _raise_if_error(message)


def _raise_if_error(message: "c._Pointer[_Message]") -> None:
    error = c.POINTER(_GError)()
    if message.contents.type == _MESSAGE_ERROR:
        gst.gst_message_parse_error(message, c.byref(error), None)
    gst.gst_mini_object_unref(message)
    if error:
        raise _exception(error)


def _next_sample(sink: int, bus: int) -> int | None:
    while True:
        if sample := gst.gst_app_sink_try_pull_sample(sink, _POLL_NANOSECONDS):
            return sample
        check(bus)
        if gst.gst_app_sink_is_eos(sink):
            return None


def _mapped(buffer: int, width: int, height: int) -> Iterator[Frame]:
    memory, mapping = gst.gst_buffer_peek_memory(buffer, 0), _MapInfo()
    if not gst.gst_memory_is_type(memory, b"GPUMemory") or memory.contents.version != 1:
        raise RuntimeError("the frame is not in GPUMemory of version 1")
    if not gst.gst_memory_map(memory, c.byref(mapping), MAP_READ | MAP_GPU):
        raise RuntimeError("cannot map the frame: GST_DEBUG=gpu:3 shows why")
    try:
        m = memory.contents
        yield Frame(m.vendor, m.device_id, mapping.data + m.offset[0], m.pitch[0], width, height)
    finally:
        gst.gst_memory_unmap(memory, c.byref(mapping))


def _exception(error: "c._Pointer[_GError]") -> RuntimeError:
    text = error.contents.message.decode()
    gst.g_error_free(error)
    return RuntimeError(text)
