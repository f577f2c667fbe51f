"""Warps RGBA from standard input as OpenCV does. The arguments are the two sizes, and gpuwarp's properties."""
import sys

import cv2
import numpy as np

width, height, out_width, out_height = map(int, sys.argv[1:5])
given = dict(word.split("=") for word in sys.argv[5:])
picture = np.frombuffer(sys.stdin.buffer.read(), np.uint8).reshape(height, width, 4)
size, border = (out_width, out_height), (0x33, 0x66, 0x99, 0xFF)


def numbers(name):
    return np.array(given[name].split(","), float)


if "matrix" in given:
    made = cv2.warpPerspective(picture, numbers("matrix").reshape(3, 3), size, borderValue=border)
elif "angle" in given:
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -float(given["angle"]), 1)
    turn[:, 2] += (out_width - width) / 2, (out_height - height) / 2
    made = cv2.warpAffine(picture, turn, size, borderValue=border)
else:
    camera = numbers("camera").reshape(3, 3)
    ideal = numbers("new-camera").reshape(3, 3) if "new-camera" in given else camera
    model = cv2.fisheye if given.get("lens") == "fisheye" else cv2
    maps = model.initUndistortRectifyMap(camera, numbers("distortion"), np.eye(3), ideal, size, cv2.CV_32FC1)
    made = cv2.remap(picture, *maps, cv2.INTER_LINEAR, borderValue=border)
sys.stdout.buffer.write(made.tobytes())
