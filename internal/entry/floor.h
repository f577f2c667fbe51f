// The functions that we call and that came after GStreamer 1.14. Every file that calls one includes this.
//
// They are weak so that the plugin still opens on an older GStreamer, and can say which version it needs where the
// loader would say "undefined symbol". It then stops before it calls any of them. A function from after 1.20 does
// not belong here: look it up with dlsym.
#pragma once

#pragma weak gst_aggregator_get_ignore_inactive_pads
#pragma weak gst_aggregator_pad_is_inactive
#pragma weak gst_aggregator_peek_next_sample
#pragma weak gst_aggregator_set_ignore_inactive_pads
#pragma weak gst_buffer_add_custom_meta
#pragma weak gst_buffer_get_custom_meta
#pragma weak gst_caps_features_new_single
#pragma weak gst_custom_meta_get_structure
#pragma weak gst_debug_log_literal
#pragma weak gst_gl_format_type_from_sized_gl_format
#pragma weak gst_meta_register_custom
#pragma weak gst_type_mark_as_plugin_api
#pragma weak gst_video_aggregator_get_type
#pragma weak gst_video_aggregator_pad_get_current_buffer
#pragma weak gst_video_aggregator_pad_get_type
#pragma weak gst_video_color_matrix_from_iso
#pragma weak gst_video_color_matrix_to_iso
#pragma weak gst_video_color_primaries_from_iso
#pragma weak gst_video_color_primaries_to_iso
#pragma weak gst_video_content_light_level_add_to_caps
#pragma weak gst_video_content_light_level_from_caps
#pragma weak gst_video_mastering_display_info_add_to_caps
#pragma weak gst_video_mastering_display_info_from_caps
#pragma weak gst_video_orientation_from_tag
#pragma weak gst_video_transfer_function_from_iso
#pragma weak gst_video_transfer_function_to_iso
