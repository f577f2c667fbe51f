"""Gives gpuinfer a model that runs in this process. Needs only ctypes; the layouts are those of memory/gstgpu.h."""

import ctypes as c
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from gpuframes import CPU, gst

# ONNX's number for each type, and its code in the array interfaces.
_TYPES = {
    "float32": (1, "<f4"),
    "uint8": (2, "|u1"),
    "int8": (3, "|i1"),
    "int32": (6, "<i4"),
    "int64": (7, "<i8"),
    "bool": (9, "|b1"),
    "float16": (10, "<f2"),
    "float64": (11, "<f8"),
    "bfloat16": (16, ""),
}


class _Tensor(c.Structure):
    _fields_ = [
        ("name", c.c_char_p),
        ("type", c.c_int32),
        ("n_dims", c.c_int32),
        ("dims", c.c_int64 * 8),
        ("data", c.c_size_t),
        ("on_host", c.c_int),
    ]


class _Batch(c.Structure):
    _fields_ = [
        ("vendor", c.c_int32),
        ("device_id", c.c_int32),
        ("context", c.c_uint64),
        ("stream", c.c_uint64),
        ("count", c.c_int32),
        ("input", _Tensor),
        ("n_outputs", c.c_int32),
        ("outputs", _Tensor * 16),
        ("release", c.c_void_p),
        ("release_data", c.c_void_p),
        ("error", c.c_char * 1024),
    ]


_Run = c.CFUNCTYPE(c.c_int, c.POINTER(_Batch), c.c_void_p)


class _Model(c.Structure):
    _fields_ = [("version", c.c_uint32), ("input", _Tensor), ("run", _Run), ("user_data", c.c_void_p)]


gst.gst_registry_get.restype = c.c_void_p
gst.g_object_set_data.argtypes = [c.c_void_p, c.c_char_p, c.c_void_p]
_registered: list[_Model] = []  # elements may use a model for as long as the process lives


@dataclass(frozen=True)
class Batch:
    """A model's input, for torch.as_tensor, cupy.asarray or, on the CPU device, numpy.asarray. None of them copies it."""

    vendor: int
    device_id: int
    stream: int
    count: int  # the tensors that hold pictures
    address: int
    shape: tuple[int, ...]
    dtype: str

    def _interface(self, on_gpu: bool) -> dict[str, object]:
        if on_gpu == (self.vendor == CPU):
            raise AttributeError("the batch is on another kind of device")
        return {"version": 3, "typestr": _TYPES[self.dtype][1], "shape": self.shape, "data": (self.address, False)}

    @property
    def __cuda_array_interface__(self) -> dict[str, object]:
        return self._interface(on_gpu=True)

    @property
    def __array_interface__(self) -> dict[str, object]:
        return self._interface(on_gpu=False)


class Array(Protocol):
    """A tensor of PyTorch, or an array of CuPy or NumPy."""

    @property
    def shape(self) -> Sequence[int]: ...

    @property
    def dtype(self) -> object: ...


def _describe(output: Array) -> _Tensor:
    if hasattr(output, "data_ptr"):
        address, on_host, packed = output.data_ptr(), output.is_cpu, output.is_contiguous()
    else:
        on_host = not hasattr(output, "__cuda_array_interface__")
        interface = output.__array_interface__ if on_host else output.__cuda_array_interface__
        address, packed = interface["data"][0], output.flags.c_contiguous
    if not packed:
        raise ValueError("an output is not contiguous")
    number = _TYPES[str(output.dtype).removeprefix("torch.")][0]
    return _Tensor(None, number, len(output.shape), tuple(output.shape), address, on_host)


def register(name: str, run: Callable[[Batch], Sequence[Array]], dtype: str, shape: Sequence[int]) -> None:
    """Makes run the model app:NAME. Its input has this type and shape, in which -1 leaves a dimension open.

    run queues its work on the batch's stream, and need not wait for it. An exception fails the batch's streams.
    """
    last_outputs: dict[int, Sequence[Array]] = {}  # each caller's must last until its next call

    def call(pointer: "c._Pointer[_Batch]", _: int | None) -> bool:
        b = pointer.contents
        try:
            dims = tuple(b.input.dims[: b.input.n_dims])
            outputs = list(run(Batch(b.vendor, b.device_id, b.stream, b.count, b.input.data, dims, dtype)))
            last_outputs[c.addressof(b)], b.n_outputs = outputs, len(outputs)
            for i, output in enumerate(outputs):
                b.outputs[i] = _describe(output)
        except Exception as error:
            b.error = f"{type(error).__name__}: {error}".encode(errors="replace")[: _Batch.error.size - 1]
            return False
        return True

    _registered.append(_Model(1, _Tensor(None, _TYPES[dtype][0], len(shape), tuple(shape)), _Run(call)))
    gst.gst_init(None, None)
    gst.g_object_set_data(gst.gst_registry_get(), f"gstgpu-model:{name}".encode(), c.addressof(_registered[-1]))
