#include "feeder.h"

#include <errno.h>
#include <gst/video/video.h>
#include <string.h>
#include <time.h>

// GST_MAP_CUDA and GST_MAP_HIP.
#define MAP_DEVICE (GST_MAP_FLAG_LAST << 1)

typedef struct {
  GstPad *entry, *from;
  GPtrArray *frames;
} Input;

struct Feeder {
  GstElement *pipeline;
  Input *inputs;
  int n_inputs;
  FeederRead read;
  int outputs, behind;
  gboolean share_contexts, in_place;
  GstVideoOverlayComposition *subtitle;
  GstClockTime duration;
  guint64 pushed;

  GMutex lock;
  GCond changed;
  guint64 arrived, awaited;
  GstBuffer *last;
  char *error, *warning;
};

static GMutex shared_lock;
static GList *shared_contexts;
static GBytes *shared_noise;

gint64 feeder_now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * GST_SECOND + t.tv_nsec;
}

void feeder_noise(guint8 *bytes, gsize size) {
  guint64 x = 0x9e3779b97f4a7c15;
  for (gsize i = 0; i + sizeof x <= size; i += sizeof x) {
    x ^= x << 13, x ^= x >> 7, x ^= x << 17;
    memcpy(bytes + i, &x, sizeof x);
  }
}

// Gives a frame of ordinary pageable memory, at an offset in a block of noise that is at least total bytes long.
static GstBuffer *noise_frame(gsize total, gsize offset, gsize size) {
  g_mutex_lock(&shared_lock);
  if (!shared_noise || g_bytes_get_size(shared_noise) < total) {
    guint8 *bytes = g_aligned_alloc(1, total, 64);
    feeder_noise(bytes, total);
    g_clear_pointer(&shared_noise, g_bytes_unref);
    shared_noise = g_bytes_new_with_free_func(bytes, total, g_aligned_free, bytes);
  }
  g_autoptr(GBytes) part = g_bytes_new_from_bytes(shared_noise, offset, size);
  g_mutex_unlock(&shared_lock);
  return gst_buffer_new_wrapped_bytes(part);
}

// Keeps the first text, which is the cause, and takes ownership of it.
static gboolean note(Feeder *f, char **slot, char *text) {
  g_mutex_lock(&f->lock);
  if (*slot)
    g_free(text);
  else
    *slot = text;
  g_cond_broadcast(&f->changed);
  g_mutex_unlock(&f->lock);
  return FALSE;
}

#define fail(f, ...) note(f, &(f)->error, g_strdup_printf(__VA_ARGS__))

const char *feeder_error(Feeder *f) { return g_atomic_pointer_get(&f->error); }
const char *feeder_warning(Feeder *f) { return g_atomic_pointer_get(&f->warning); }

static GstBusSyncReply on_message(GstBus *bus, GstMessage *m, gpointer data) {
  Feeder *f = data;
  g_autoptr(GError) error = NULL;
  g_autofree char *detail = NULL;
  if (GST_MESSAGE_TYPE(m) == GST_MESSAGE_ERROR) {
    gst_message_parse_error(m, &error, &detail);
    fail(f, "%s: %s (%s)", GST_MESSAGE_SRC_NAME(m), error->message, detail ? detail : "");
  } else if (GST_MESSAGE_TYPE(m) == GST_MESSAGE_WARNING) {
    gst_message_parse_warning(m, &error, NULL);
    note(f, &f->warning, g_strdup(error->message));
  } else if (GST_MESSAGE_TYPE(m) == GST_MESSAGE_HAVE_CONTEXT && f->share_contexts) {
    GstContext *context;
    gst_message_parse_have_context(m, &context);
    g_mutex_lock(&shared_lock);
    shared_contexts = g_list_append(shared_contexts, context);
    g_mutex_unlock(&shared_lock);
  }
  gst_message_unref(m);
  return GST_BUS_DROP;
}

static gboolean touch(Feeder *f, GstBuffer *b, GstMapFlags flags) {
  GstMapInfo map;
  if (!gst_buffer_map(b, &map, GST_MAP_READ | flags))
    return fail(f, "an output could not be mapped");
  gst_buffer_unmap(b, &map);
  return TRUE;
}

static GstPadProbeReturn on_output(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Feeder *f = data;
  GstBuffer *b = gst_buffer_ref(GST_PAD_PROBE_INFO_BUFFER(info));
  if (f->read != READ_NONE)
    touch(f, b, f->read == READ_DEVICE ? MAP_DEVICE : 0);
  g_mutex_lock(&f->lock);
  GstBuffer *old = f->last;
  f->last = b;
  if (++f->arrived == f->awaited)
    g_cond_broadcast(&f->changed);
  g_mutex_unlock(&f->lock);
  gst_clear_buffer(&old);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn on_query(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  GstQuery *q = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(q) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta(q, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

static GstPadProbeReturn on_tap(GstPad *pad, GstPadProbeInfo *info, gpointer frames) {
  g_ptr_array_add(frames, gst_buffer_ref(GST_PAD_PROBE_INFO_BUFFER(info)));
  return GST_PAD_PROBE_OK;
}

static GstPad *find_pad(Feeder *f, const char *element, int n, const char *pad) {
  g_autofree char *name = n < 0 ? g_strdup(element) : g_strdup_printf("%s%d", element, n);
  g_autoptr(GstElement) e = gst_bin_get_by_name(GST_BIN(f->pipeline), name);
  return e ? gst_element_get_static_pad(e, pad) : NULL;
}

// The time is written into a buffer that we also hold, which is safe while more frames circulate than are in flight.
static gboolean push(Feeder *f, GstPad *pad, GstBuffer *b) {
  GST_BUFFER_PTS(b) = f->pushed * f->duration;
  GST_BUFFER_DURATION(b) = f->duration;
  GstFlowReturn flow = gst_pad_push(pad, b);
  return flow == GST_FLOW_OK || fail(f, "the pipeline refused a frame: %s", gst_flow_get_name(flow));
}

// Pushes the only reference to a frame, and takes one again at the sink.
static gboolean lend(Feeder *f, GstPad *pad, gpointer *slot) {
  GstBuffer *b = g_steal_pointer(slot);
  if (f->subtitle)
    gst_buffer_add_video_overlay_composition_meta(b, f->subtitle);
  if (!push(f, pad, b))
    return FALSE;
  *slot = gst_buffer_ref(f->last);
  return f->last == b || fail(f, "a frame was not changed in place");
}

static gboolean push_next(Feeder *f) {
  for (Input *in = f->inputs; in < f->inputs + f->n_inputs; in++) {
    gpointer *slot = &in->frames->pdata[f->pushed % in->frames->len];
    if (feeder_error(f) || !(f->in_place ? lend(f, in->from, slot) : push(f, in->from, gst_buffer_ref(*slot))))
      return FALSE;
  }
  f->pushed++;
  return TRUE;
}

static gboolean read_other_sinks(Feeder *f) {
  for (int n = 0;; n++) {
    g_autofree char *name = g_strdup_printf("also%d", n);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(f->pipeline), name);
    g_autoptr(GstSample) last = NULL;
    if (!sink)
      return TRUE;
    g_object_get(sink, "last-sample", &last, NULL);
    if (!last)
      return fail(f, "%s has had no frame", name);
    if (!touch(f, gst_sample_get_buffer(last), 0))
      return FALSE;
  }
}

// Waits for the outputs of the frames pushed, and reads the last, which waits for the device.
static gboolean finish(Feeder *f) {
  g_mutex_lock(&f->lock);
  f->awaited = (f->pushed - f->behind) * f->outputs;
  while (f->arrived < f->awaited && !f->error)
    g_cond_wait(&f->changed, &f->lock);
  g_autoptr(GstBuffer) last = f->last ? gst_buffer_ref(f->last) : NULL; // more may come while it is read
  g_mutex_unlock(&f->lock);
  return !feeder_error(f) && touch(f, last, 0) && read_other_sinks(f);
}

static void release_frame(gpointer frame) {
  if (frame)
    gst_buffer_unref(frame);
}

GstBuffer *feeder_frame(Feeder *f, guint index) {
  gst_clear_buffer(&f->last);
  return index < f->inputs[0].frames->len ? f->inputs[0].frames->pdata[index] : NULL;
}

void feeder_remove_analytics(GstBuffer *frame) {
  GType api = g_type_from_name("GstAnalyticsRelationMetaAPI");
  GstMeta *meta = api ? gst_buffer_get_meta(frame, api) : NULL;
  if (meta)
    gst_buffer_remove_meta(frame, meta);
}

// It is centred near the bottom. Unlike text, noise leaves no pixel of it alone.
static GstVideoOverlayComposition *noise_subtitle(const GstVideoInfo *frame, int width, int height) {
  gsize size = (gsize)4 * width * height;
  g_autoptr(GstBuffer) pixels = noise_frame(GST_ROUND_UP_64(size), 0, size);
  gst_buffer_add_video_meta(pixels, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
  g_autoptr(GstVideoOverlayRectangle) r =
      gst_video_overlay_rectangle_new_raw(pixels, (frame->width - width) / 2, frame->height * 19 / 20 - height, width, height, 0);
  return gst_video_overlay_composition_new(r);
}

static gboolean connect_input(Feeder *f, int n, GstCaps *caps) {
  Input *in = &f->inputs[n];
  g_autoptr(GstPad) sink = find_pad(f, "in", n, "sink");
  in->entry = gst_object_ref_sink(gst_pad_new("feeder", GST_PAD_SRC));
  in->frames = g_ptr_array_new_with_free_func(release_frame);
  in->from = find_pad(f, "tap", n, "src");
  if (!in->from)
    in->from = gst_object_ref(in->entry);
  gst_pad_use_fixed_caps(in->entry);
  gst_pad_set_active(in->entry, TRUE);
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  g_autofree char *stream = g_strdup_printf("noise%d", n);
  // Stored while unlinked, the events go down with the first frame, on the thread that pushes it.
  gst_pad_push_event(in->entry, gst_event_new_stream_start(stream));
  gst_pad_push_event(in->entry, gst_event_new_caps(caps));
  gst_pad_push_event(in->entry, gst_event_new_segment(&segment));
  return (sink && gst_pad_link_full(in->entry, sink, GST_PAD_LINK_CHECK_NOTHING) == GST_PAD_LINK_OK) ||
         fail(f, "the pipeline has no free element named in%d", n);
}

// Sends each distinct frame through the whole pipeline once, and keeps it as it passes the tap.
static gboolean place(Feeder *f, gsize size, int distinct) {
  gulong probes[f->n_inputs];
  for (int n = 0; n < f->n_inputs; n++)
    probes[n] = gst_pad_add_probe(f->inputs[n].from, GST_PAD_PROBE_TYPE_BUFFER, on_tap, f->inputs[n].frames, NULL);
  // Frames that stay on the host must not share cache lines. Those that are copied away need only differ.
  gsize step = f->inputs[0].from == f->inputs[0].entry ? GST_ROUND_UP_64(size) : 4096;
  gsize total = step * distinct * f->n_inputs + GST_ROUND_UP_64(size);
  for (int i = 0; i < distinct; i++, f->pushed++)
    for (int n = 0; n < f->n_inputs; n++)
      if (!push(f, f->inputs[n].entry, noise_frame(total, step * (i * f->n_inputs + n), size)))
        return FALSE;
  for (int n = 0; n < f->n_inputs; n++)
    gst_pad_remove_probe(f->inputs[n].from, probes[n]);
  return finish(f);
}

// A pipeline that writes nothing would win every row.
static void check_output(Feeder *f) {
  GstMapInfo map;
  if (!gst_buffer_map(f->last, &map, GST_MAP_READ))
    return;
  if (map.size < 8 || !memcmp(map.data, map.data + 4, map.size - 4))
    fail(f, "noise went in and a blank frame came out");
  gst_buffer_unmap(f->last, &map);
}

Feeder *feeder_open(const FeederSetup *s) {
  gst_init(NULL, NULL);
  Feeder *f = g_new0(Feeder, 1);
  f->read = s->read;
  f->outputs = s->outputs, f->behind = s->behind;
  f->share_contexts = s->share_contexts;
  f->in_place = s->in_place;
  f->inputs = g_new0(Input, s->inputs);
  g_autoptr(GError) error = NULL;
  g_autoptr(GstCaps) caps = gst_caps_from_string(s->caps);
  GstVideoInfo info;
  if (!caps || !gst_caps_is_fixed(caps) || !gst_video_info_from_caps(&info, caps) || !info.fps_n)
    return fail(f, "not fixed video caps with a frame rate: %s", s->caps), f;
  f->duration = gst_util_uint64_scale(GST_SECOND, info.fps_d, info.fps_n);
  if (s->subtitle_width > 0)
    f->subtitle = noise_subtitle(&info, s->subtitle_width, s->subtitle_height);
  f->pipeline = gst_parse_launch_full(s->pipeline, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!f->pipeline)
    return fail(f, "%s", error->message), f;
  gst_object_ref_sink(f->pipeline);

  g_autoptr(GstBus) bus = gst_element_get_bus(f->pipeline);
  gst_bus_set_sync_handler(bus, on_message, f, NULL);
  g_mutex_lock(&shared_lock);
  for (GList *c = shared_contexts; c && s->share_contexts; c = c->next)
    gst_element_set_context(f->pipeline, c->data);
  g_mutex_unlock(&shared_lock);

  g_autoptr(GstPad) out = find_pad(f, "out", -1, "sink");
  if (!out)
    return fail(f, "the pipeline has no sink named out"), f;
  gst_pad_add_probe(out, GST_PAD_PROBE_TYPE_BUFFER, on_output, f, NULL);
  if (s->video_meta)
    gst_pad_add_probe(out, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, on_query, NULL, NULL);
  while (f->n_inputs < s->inputs)
    if (!connect_input(f, f->n_inputs++, caps))
      return f;
  if (gst_element_set_state(f->pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
    return fail(f, "the pipeline did not start"), f;
  if (place(f, info.size, s->distinct))
    check_output(f);
  return f;
}

void feeder_close(Feeder *f) {
  gst_clear_buffer(&f->last);
  if (f->pipeline)
    gst_element_set_state(f->pipeline, GST_STATE_NULL);
  for (Input *in = f->inputs; in < f->inputs + f->n_inputs; in++) {
    g_ptr_array_unref(in->frames);
    gst_object_unref(in->from);
    gst_object_unref(in->entry);
  }
  gst_clear_buffer(&f->last);
  gst_clear_object(&f->pipeline);
  g_clear_pointer(&f->subtitle, gst_video_overlay_composition_unref);
  g_free(f->inputs);
  g_free(f->error);
  g_free(f->warning);
  g_free(f);
}

typedef struct {
  Feeder *f;
  int frames;
  gint64 start, period, *latency, elapsed;
} Run;

static gpointer run_flat_out(gpointer data) {
  Run *r = data;
  gint64 start = feeder_now();
  for (int i = 0; i < r->frames; i++)
    if (!push_next(r->f))
      break;
  finish(r->f);
  r->elapsed = feeder_now() - start;
  return NULL;
}

static gpointer run_paced(gpointer data) {
  Run *r = data;
  for (int i = 0; i < r->frames; i++) {
    gint64 due = r->start + i * r->period;
    struct timespec t = {due / GST_SECOND, due % GST_SECOND};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, NULL) == EINTR)
      ;
    if (!push_next(r->f) || !finish(r->f))
      break;
    r->latency[i] = feeder_now() - due;
  }
  return NULL;
}

// Frames come from a thread that Go did not make, as a real source's do.
gint64 feeder_run(Feeder *f, int frames) {
  Run r = {f, frames};
  g_thread_join(g_thread_new("feeder", run_flat_out, &r));
  return r.elapsed;
}

void feeder_live(Feeder *f, gint64 start, gint64 period, int frames, gint64 *latency) {
  Run r = {f, frames, start, period, latency};
  g_thread_join(g_thread_new("feeder", run_paced, &r));
}
