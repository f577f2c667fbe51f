"""Classifies every frame of some videos with ResNet-50, in shared batches that never leave the GPU.

    python3 infer_with_pytorch.py WEIGHTS ['filesrc location=in.mp4 ! decodebin' ...]

WEIGHTS is one of torchvision's, such as DEFAULT, or "random". Each frame's answer is printed as a line of JSON.
"""

import sys

import torch
import torchvision

import gpumodel
from gpuframes import play

INFER = "gpuinfer model=app:resnet fit=crop mean=0.485,0.456,0.406 std=0.229,0.224,0.225 batch-size=32 threshold=0"


def main(weights: str, *sources: str) -> None:
    net = torchvision.models.resnet50(weights=None if weights == "random" else weights).eval().half().cuda()

    def run(batch: gpumodel.Batch) -> list[torch.Tensor]:
        with torch.inference_mode(), torch.cuda.stream(torch.cuda.ExternalStream(batch.stream, batch.device_id)):
            pictures = torch.as_tensor(batch, device="cuda")
            assert pictures.data_ptr() == batch.address, "the batch was copied"
            return [net(pictures)]  # only queued: gpuinfer reads the scores on the same stream

    torch.cuda.synchronize()  # the weights came on another stream
    gpumodel.register("resnet", run, "float16", (-1, 3, 224, 224))
    play(" ".join(f"{source} ! {INFER} results=/dev/stdout ! fakesink" for source in sources or ["videotestsrc num-buffers=5"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
