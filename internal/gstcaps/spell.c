// Spells caps so that different caps have different text. gst_caps_to_string does too, but it takes as long as the
// intersections that the text is meant to save.
#include <string.h>

#include "caps.h"

static void add_word(GString *text, const char *word) { g_string_append_len(text, word, strlen(word) + 1); }

static void add_number(GString *text, gsize number) { g_string_append_len(text, (const char *)&number, sizeof number); }

static gboolean take_word(GString *text, char *word) {
	if (!word)
		return FALSE;
	add_word(text, word);
	g_free(word);
	return TRUE;
}

static gboolean add_value(GString *text, const GValue *value) {
	GType type = G_VALUE_TYPE(value);
	add_number(text, type);
	if (type == G_TYPE_STRING) {
		const char *string = g_value_get_string(value);
		if (string)
			add_word(text, string);
		return string != NULL;
	}
	if (type == GST_TYPE_LIST || type == GST_TYPE_ARRAY) {
		guint size = (type == GST_TYPE_LIST ? gst_value_list_get_size : gst_value_array_get_size)(value);
		add_number(text, size);
		for (guint i = 0; i < size; i++)
			if (!add_value(text, (type == GST_TYPE_LIST ? gst_value_list_get_value : gst_value_array_get_value)(value, i)))
				return FALSE;
		return TRUE;
	}
	// What a pointer leads to is not part of its spelling.
	gboolean points = G_VALUE_HOLDS_OBJECT(value) || G_VALUE_HOLDS_BOXED(value) || G_VALUE_HOLDS_POINTER(value);
	return !points && take_word(text, gst_value_serialize(value));
}

gboolean gstgpu_spell_caps(GString *text, const GstCaps *caps) {
	add_number(text, gst_caps_is_any(caps));
	for (guint i = 0; i < gst_caps_get_size(caps); i++) {
		const GstStructure *s = gst_caps_get_structure(caps, i);
		guint fields = gst_structure_n_fields(s);
		add_word(text, gst_structure_get_name(s));
		take_word(text, gst_caps_features_to_string(gst_caps_get_features(caps, i)));
		add_number(text, fields);
		for (guint n = 0; n < fields; n++) {
			const char *name = gst_structure_nth_field_name(s, n);
			add_word(text, name);
			if (!add_value(text, gst_structure_get_value(s, name)))
				return FALSE;
		}
	}
	return TRUE;
}
