"""The main job from Python, with PyGObject: ./dev exec python3 examples/convert/convert.py"""

import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def main() -> None:
    Gst.init([])
    pipeline = Gst.parse_launch(
        "videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=1920,height=1080 ! gpuupload ! gpuconvertscale ! "
        "video/x-raw(memory:GPUMemory),format=RGBA,width=1280,height=720 ! gpudownload ! fakesink name=sink"
    )
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    sample = pipeline.get_by_name("sink").get_property("last-sample")
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)
    caps = sample.get_caps()
    size = caps.get_structure(0)
    pixel = tuple(sample.get_buffer().extract_dup(0, 4))
    print(f"{size.get_value('width')}x{size.get_value('height')}, first pixel {pixel}")


if __name__ == "__main__":
    main()
