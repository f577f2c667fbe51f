"""Reads frames in PyTorch, on the GPU and without a copy, and prints the mean colour of each.

    python3 with_pytorch.py ['filesrc location=in.mp4 ! decodebin']
"""

import sys

import torch

from gpuframes import frames


def main(source: str = "videotestsrc num-buffers=5") -> None:
    for frame in frames(source, width=640, height=360):
        with torch.cuda.device(frame.device_id):
            pixels = torch.as_tensor(frame, device="cuda")  # height x width x 3, over the pipeline's memory
            shared = pixels.data_ptr() == frame.address
            mean = pixels.float().mean(dim=(0, 1))
            # The pipeline reuses the memory once the loop goes on, so work that reads it must be done.
            torch.cuda.current_stream().synchronize()
        print("mean", *(f"{channel:.0f}" for channel in mean.tolist()), "shared" if shared else "copied")


if __name__ == "__main__":
    main(*sys.argv[1:])
