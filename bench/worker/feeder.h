// A feeder pushes frames of noise round a real pipeline. It is C, so that it costs next to nothing and the same for all.
#pragma once
#include <gst/gst.h>

typedef struct Feeder Feeder;

// What is done with every output. The last output of a run is read on the host in any case.
typedef enum { READ_NONE, READ_HOST, READ_DEVICE } FeederRead;

typedef struct {
  // Input N enters at the element "inN" and leaves at "out". Where there is an element "tapN", the frames are
  // caught behind it once, in whatever memory they are in there, and from then on are pushed from that point.
  // The last frames of the sinks "also0", "also1" and so on are read at the end of a run, as that of "out" is.
  const char *pipeline, *caps;
  int inputs, distinct;
  int outputs, behind; // each input frame gives so many outputs, once so many more have come
  FeederRead read;
  gboolean video_meta;     // the sink accepts any strides
  gboolean share_contexts; // with earlier pipelines of the process
  gboolean in_place;       // each frame is given away, so that it can be written to, and must come out at the sink
  int subtitle_width, subtitle_height; // of an overlay of noise that each frame gets, unless they are 0
} FeederSetup;

// Always gives a feeder, to be closed. After each call, feeder_error is NULL unless something failed.
Feeder *feeder_open(const FeederSetup *setup);
void feeder_close(Feeder *f);
const char *feeder_error(Feeder *f);
const char *feeder_warning(Feeder *f);

// Lends one of the frames that go round on the first input, or gives NULL past the last. With in_place it is writable.
GstBuffer *feeder_frame(Feeder *f, guint index);
void feeder_remove_analytics(GstBuffer *frame);

// Gives the nanoseconds from the first push until the last output has been read.
gint64 feeder_run(Feeder *f, int frames);

// Pushes frame i at start + i * period on the monotonic clock, and notes how long after that its output had been read.
void feeder_live(Feeder *f, gint64 start, gint64 period, int frames, gint64 *latency);

gint64 feeder_now(void);
void feeder_noise(guint8 *bytes, gsize size);
