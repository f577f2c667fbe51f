#include "picture.h"

#include <string.h>

void gstgpu_stated_colorimetry(const GstCaps *caps, GstVideoColorimetry *colorimetry) {
	const char *text = gst_structure_get_string(gst_caps_get_structure(caps, 0), "colorimetry");
	GstVideoColorimetry stated = *colorimetry;
	// colorimetry=sRGB is ignored. On YUV caps it is left over from an RGB picture, and the element that converted that
	// picture used the default colorimetry.
	if (text && strcmp(text, GST_VIDEO_COLORIMETRY_SRGB) != 0 && gst_video_colorimetry_from_string(&stated, text))
		*colorimetry = stated;
}

// Nothing is mastered on a display dimmer than an SDR one, and PQ ends at 10,000 nits. Other values are mistakes, most
// often of units. Little is lost by doubting a stream that really is that dim, as tone mapping begins near 100 nits.
static gboolean is_possible_peak(double nits) { return nits >= 100 && nits <= 10000; }

double gstgpu_peak_nits(const GstCaps *caps) {
	GstVideoContentLightLevel level;
	if (gst_video_content_light_level_from_caps(&level, caps) && is_possible_peak(level.max_content_light_level) &&
			level.max_frame_average_light_level <= level.max_content_light_level)
		return level.max_content_light_level;
	GstVideoMasteringDisplayInfo display;
	if (!gst_video_mastering_display_info_from_caps(&display, caps))
		return 0;
	double nits = display.max_display_mastering_luminance / 10000.0;
	return is_possible_peak(nits) && display.min_display_mastering_luminance < display.max_display_mastering_luminance ? nits : 0;
}
