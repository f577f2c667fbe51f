"""The row resnet: sixteen NVDEC streams through gpuinfer and torchvision's ResNet-50, and each half alone.

It speaks the protocol of package worker. Its argument is a file of H.264, which each stream plays in a loop.
"""

import ctypes as c
import json
import os
import sys
import time

import torch
import torchvision

import gpumodel
from gpuframes import check, gst, parse

NULL, PLAYING = 1, 4
STREAMS, BATCH, SHAPE = 16, 64, (224, 224, 3)
DECODER = (
    f'multifilesrc location="{sys.argv[1]}" loop=true caps=video/x-h264,stream-format=byte-stream,framerate=30/1 '
    "! h264parse ! nvh264dec ! video/x-raw(memory:CUDAMemory)"
)
INFER = "gpuinfer model=app:resnet fit=crop mean=0.485,0.456,0.406 std=0.229,0.224,0.225 threshold=0 batch-timeout=40"

gst.gst_base_sink_get_stats.restype, gst.gst_base_sink_get_stats.argtypes = c.c_void_p, [c.c_void_p]
gst.gst_structure_get_uint64.argtypes = [c.c_void_p, c.c_char_p, c.c_void_p]
gst.gst_structure_free.argtypes = [c.c_void_p]

torch.backends.cudnn.benchmark = True
net = torchvision.models.resnet50().eval().half().cuda().to(memory_format=torch.channels_last)


def classify(pictures: torch.Tensor) -> torch.Tensor:
    with torch.inference_mode():
        return net(pictures.permute(0, 3, 1, 2))


def run(batch: gpumodel.Batch) -> list[torch.Tensor]:
    with torch.cuda.stream(torch.cuda.ExternalStream(batch.stream, batch.device_id)):
        return [classify(torch.as_tensor(batch, device="cuda"))]


class Model:
    def __init__(self) -> None:
        self.pictures = torch.randn((BATCH, *SHAPE), dtype=torch.half, device="cuda")

    def advance(self, frames: int) -> int:
        batches = frames // BATCH + 1
        for _ in range(batches):
            classify(self.pictures)
        torch.cuda.synchronize()
        return batches * BATCH

    def close(self) -> None:
        del self.pictures


class Streams:
    """Runs without a break from its start to its close, and counts the frames that reach its sinks."""

    def __init__(self, chain: str) -> None:
        self.pipeline = parse(" ".join(f"{chain} ! fakesink name=out{i} enable-last-sample=false" for i in range(STREAMS)))
        self.sinks = [gst.gst_bin_get_by_name(self.pipeline, f"out{i}".encode()) for i in range(STREAMS)]
        self.bus = gst.gst_element_get_bus(self.pipeline)
        gst.gst_element_set_state(self.pipeline, PLAYING)
        while min(self.counts()) < 2 * BATCH:
            time.sleep(0.05)

    def counts(self) -> list[int]:
        check(self.bus)
        counts, rendered = [], c.c_uint64()
        for sink in self.sinks:
            stats = gst.gst_base_sink_get_stats(sink)
            gst.gst_structure_get_uint64(stats, b"rendered", c.byref(rendered))
            gst.gst_structure_free(stats)
            counts.append(rendered.value)
        return counts

    def advance(self, frames: int) -> int:
        first = sum(self.counts())
        while (done := sum(self.counts()) - first) < frames:
            time.sleep(0.1)
        return done

    def close(self) -> None:
        gst.gst_element_set_state(self.pipeline, NULL)
        for held in *self.sinks, self.bus, self.pipeline:
            gst.gst_object_unref(held)


def micros_a_frame(job: Model | Streams, frames: int) -> float:
    start = time.perf_counter()
    done = job.advance(frames)
    return (time.perf_counter() - start) * 1e6 / done


def serve() -> None:
    torch.cuda.synchronize()
    gpumodel.register("resnet", run, "float16", (BATCH, *SHAPE))
    jobs = {"model": Model, "decoders": lambda: Streams(DECODER), "both": lambda: Streams(f"{DECODER} ! {INFER}")}
    with os.fdopen(3, "w") as replies:
        for line in sys.stdin:
            request = json.loads(line)
            micros: list[float] = []
            if "Open" in request:
                job = jobs[request["Open"]["Torch"]]()
            elif request["Frames"]:
                micros = [micros_a_frame(job, request["Frames"]) for _ in range(request["Runs"] + 1)][1:]
            else:
                job.close()
            print(json.dumps({"Micros": micros}), file=replies, flush=True)


if __name__ == "__main__":
    serve()
