// The part of libgstanalytics that is used here. It is newer than the oldest GStreamer that we build against, so it is
// found at run time.
#pragma once
#include <gst/video/video.h>

// An entry of a relation meta, as GstAnalyticsMtd lays it out.
typedef struct {
	guint id;
	GstMeta *meta;
} Mtd;

// GstAnalyticsRelationMetaInitParams.
typedef struct {
	gsize entries, bytes;
} RelationRoom;

enum { ANY_MTD = 0, RELATES_TO = 1 << 3, ANY_RELATION = G_MAXINT };

typedef struct {
	GType api;
	guintptr detection, classification, track; // the kinds of entry

	GstMeta *(*add_meta)(GstBuffer *, RelationRoom *);
	gsize (*length)(GstMeta *);
	gboolean (*iterate)(GstMeta *, gpointer *state, guintptr kind, Mtd *);
	gboolean (*related)(GstMeta *, guint id, int relation, guintptr kind, gpointer *state, Mtd *);
	int (*relation)(GstMeta *, guint from, guint to);
	gboolean (*relate)(GstMeta *, int relation, guint from, guint to);
	guintptr (*kind)(const Mtd *);
	gpointer (*data)(GstMeta *, guint id);

	gboolean (*add_detection)(GstMeta *, GQuark, gint x, gint y, gint w, gint h, gfloat confidence, Mtd *);
	gboolean (*location)(const Mtd *, gint *x, gint *y, gint *w, gint *h, gfloat *confidence);
	// This is NULL before 1.26.
	gboolean (*tilted_location)(const Mtd *, gint *x, gint *y, gint *w, gint *h, gfloat *radians, gfloat *confidence);
	GQuark (*object_type)(const Mtd *);

	gboolean (*add_classes)(GstMeta *, gsize count, gfloat *confidences, GQuark *, Mtd *);
	gsize (*class_count)(const Mtd *);
	gfloat (*class_level)(const Mtd *, gsize);
	GQuark (*class_quark)(const Mtd *, gsize);

	gboolean (*add_track)(GstMeta *, guint64 id, GstClockTime first_seen, Mtd *);
	gboolean (*track_info)(const Mtd *, guint64 *id, GstClockTime *first_seen, GstClockTime *last_seen, gboolean *lost);
} Analytics;

// Gives the library, or NULL where there is none.
const Analytics *gstgpu_analytics(void);
