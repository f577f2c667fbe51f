"""Reads frames of the CPU device in NumPy, without a copy, and prints the mean colour of each.

    python3 with_numpy.py ['filesrc location=in.mp4 ! decodebin']
"""

import os
import sys

import numpy

from gpuframes import frames


def main(source: str = "videotestsrc num-buffers=5") -> None:
    os.environ["GST_GPU_VENDOR"] = "cpu"
    for frame in frames(source, width=640, height=360):
        pixels = numpy.asarray(frame)
        shared = pixels.ctypes.data == frame.address
        print("mean", *(f"{channel:.0f}" for channel in pixels.mean(axis=(0, 1))), "shared" if shared else "copied")


if __name__ == "__main__":
    main(*sys.argv[1:])
