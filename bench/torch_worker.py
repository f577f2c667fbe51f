"""The PyTorch side of the tensor and batch rows: from planar RGB bytes on the device to a letterboxed float tensor.

It speaks the protocol of package worker.
"""

import json
import os
import sys
import time
from collections.abc import Callable

import torch
import torch.nn.functional as F

Step = Callable[[torch.Tensor], torch.Tensor]
DISTINCT = 12


def pad(frame: torch.Tensor) -> torch.Tensor:
    return F.pad(frame * (1 / 255), (0, 0, 140, 140), value=0x72 / 255)


def scale_and_pad(frame: torch.Tensor) -> torch.Tensor:
    return pad(F.interpolate(frame.float(), (360, 640), mode="bilinear", antialias=True))


def batch(frames: torch.Tensor) -> torch.Tensor:
    return pad(F.interpolate(frames.half(), (360, 640), mode="bilinear"))


# Each job's step, and the count, height and width of its input's frames.
JOBS: dict[str, tuple[Step, int, int, int]] = {
    "pad": (pad, 1, 360, 640),
    "scale_and_pad": (scale_and_pad, 1, 1080, 1920),
    "batch": (batch, 32, 1080, 1920),
}


def micros_a_frame(step: Step, inputs: list[torch.Tensor], frames: int) -> tuple[float, float]:
    """Gives the wall time and the processor time."""
    start, busy = time.perf_counter(), time.process_time()
    for i in range(frames):
        step(inputs[i % DISTINCT])
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e6 / frames, (time.process_time() - busy) * 1e6 / frames


def serve() -> None:
    step: Step = pad
    inputs: list[torch.Tensor] = []
    with os.fdopen(3, "w") as replies, torch.inference_mode():
        for line in sys.stdin:
            request = json.loads(line)
            micros: list[tuple[float, float]] = []
            if "Open" in request:
                step, count, height, width = JOBS[request["Open"]["Torch"]]
                shape = (count, 3, height, width)
                inputs = [torch.randint(256, shape, dtype=torch.uint8, device="cuda") for _ in range(DISTINCT)]
                assert step(inputs[0]).shape == (count, 3, 640, 640)
            elif request["Frames"]:
                micros = [micros_a_frame(step, inputs, request["Frames"]) for _ in range(request["Runs"] + 1)][1:]
            print(json.dumps({"Micros": [wall for wall, _ in micros], "CPU": [cpu for _, cpu in micros]}), file=replies, flush=True)


serve()
