// A user's program with a model of its own, for the CPU device. It plays a pipeline, and prints each frame's class.
#include <stdio.h>

#include "gstgpu.h"

static int runs, releases;

static void release(gpointer scores) {
	releases++;
	g_free(scores);
}

// Each channel's score is its first pixel.
static gboolean run(GstGpuBatch *batch, gpointer user_data) {
	const float *input = (const float *)batch->input.data;
	float *scores = g_new(float, 3 * batch->count);
	for (int i = 0; i < 3 * batch->count; i++)
		scores[i] = input[i * batch->input.dims[2] * batch->input.dims[3]];
	batch->outputs[batch->n_outputs++] = (GstGpuTensor){"scores", GST_GPU_FLOAT32, 2, {batch->count, 3}, (guintptr)scores};
	batch->release = release, batch->release_data = scores;
	++*(int *)user_data;
	return batch->vendor == GST_GPU_VENDOR_CPU;
}

int main(int argc, char **argv) {
	gst_init(NULL, NULL);
	static const GstGpuModel model = {GST_GPU_MODEL_VERSION, {"pictures", GST_GPU_FLOAT32, 4, {-1, 3, 8, 8}}, run, &runs};
	gst_gpu_model_register("own", &model);
	GstElement *pipeline = gst_parse_launch(argv[1], NULL);
	gst_element_set_state(pipeline, GST_STATE_PLAYING);
	GstMessage *m;
	while ((m = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT | GST_MESSAGE_EOS | GST_MESSAGE_ERROR))->type == GST_MESSAGE_ELEMENT) {
		const GValue *best = gst_value_array_get_value(gst_structure_get_value(gst_message_get_structure(m), "classes"), 0);
		printf("class %s\n", gst_structure_get_string(gst_value_get_structure(best), "label"));
	}
	gst_element_set_state(pipeline, GST_STATE_NULL);
	printf("%d runs, %d releases\n", runs, releases);
	return m->type != GST_MESSAGE_EOS;
}
