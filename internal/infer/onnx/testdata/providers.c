// ONNX Runtime as it looks with its GPU providers. It is the real library for the CPU, behind a table in which the calls
// for those providers are replaced. The compiler holds each to its declaration in the header. They write what they are
// asked to a log.
#include <dlfcn.h>
#include <onnxruntime_c_api.h>
#include <stdio.h>

static const OrtApi *real;
static OrtApi api;
static char log_text[4096];

#define NOTE(...) snprintf(log_text + strlen(log_text), sizeof log_text - strlen(log_text), __VA_ARGS__)

const char *standin_take_log(void) {
	static char taken[sizeof log_text];
	strcpy(taken, log_text);
	log_text[0] = 0;
	return taken;
}

static OrtStatus *providers(char ***names, int *count) {
	static char *all[] = {"TensorrtExecutionProvider", "CUDAExecutionProvider", "MIGraphXExecutionProvider", "CPUExecutionProvider"};
	*names = all, *count = 4;
	return NULL;
}

static OrtStatus *release_providers(char **names, int count) { return NULL; }

typedef struct {
	char device[16];
	void *stream;
} Options;

#define PROVIDER(NAME) \
	static OrtStatus *create_##NAME(Ort##NAME##ProviderOptionsV2 **out) { \
		*out = calloc(1, sizeof(Options)); \
		return NULL; \
	} \
	static OrtStatus *update_##NAME(Ort##NAME##ProviderOptionsV2 *o, const char *const *keys, const char *const *values, size_t count) { \
		*(Options *)o = (Options){}; \
		if (count != 1 || strcmp(keys[0], "device_id")) \
			return real->CreateStatus(ORT_INVALID_ARGUMENT, "unknown option"); \
		strcpy(((Options *)o)->device, values[0]); \
		return NULL; \
	} \
	static OrtStatus *point_##NAME(Ort##NAME##ProviderOptionsV2 *o, const char *key, void *value) { \
		((Options *)o)->stream = strcmp(key, "user_compute_stream") ? NULL : value; \
		return NULL; \
	} \
	static OrtStatus *append_##NAME(OrtSessionOptions *session, const Ort##NAME##ProviderOptionsV2 *o) { \
		if (getenv("STANDIN_LACKS_" #NAME)) \
			return real->CreateStatus(ORT_FAIL, "Failed to load the library of " #NAME); \
		NOTE(#NAME " on device %s and stream %p; ", ((Options *)o)->device, ((Options *)o)->stream); \
		return NULL; \
	} \
	static void release_##NAME(Ort##NAME##ProviderOptionsV2 *o) { free(o); }

PROVIDER(CUDA)
PROVIDER(TensorRT)

#define REPLACE(NAME) \
	api.Create##NAME##ProviderOptions = create_##NAME, api.Update##NAME##ProviderOptions = update_##NAME; \
	api.Update##NAME##ProviderOptionsWithValue = point_##NAME, api.Release##NAME##ProviderOptions = release_##NAME; \
	api.SessionOptionsAppendExecutionProvider_##NAME##_V2 = append_##NAME

OrtStatus *OrtSessionOptionsAppendExecutionProvider_MIGraphX(OrtSessionOptions *options, int device) {
	NOTE("MIGraphX on device %d; ", device);
	return NULL;
}

// The real library says whether it knows the name. The work is then done in the CPU's memory.
static OrtStatus *memory(const char *name, enum OrtAllocatorType type, int id, enum OrtMemType kind, OrtMemoryInfo **out) {
	OrtStatus *status = real->CreateMemoryInfo(name, type, id, kind, out);
	if (status)
		return status;
	OrtMemoryInfoDeviceType device;
	real->MemoryInfoGetDeviceType(*out, &device);
	real->ReleaseMemoryInfo(*out);
	NOTE("memory %s of %s %d; ", name, device == OrtMemoryInfoDeviceType_GPU ? "GPU" : "CPU", id);
	return real->CreateMemoryInfo("Cpu", type, 0, kind, out);
}

// A stand-in device's addresses cannot be read from here.
static OrtStatus *tensor(const OrtMemoryInfo *info, void *data, size_t size, const int64_t *dims, size_t rank, ONNXTensorElementDataType type, OrtValue **out) {
	static char zeros[1 << 16];
	NOTE("input at %p", data);
	return real->CreateTensorWithDataAsOrtValue(info, zeros, size, dims, rank, type, out);
}

// The real library forgives a null for the options, which the header does not allow.
static OrtStatus *run(OrtSession *session, const OrtRunOptions *options, const OrtIoBinding *binding) {
	return options ? real->RunWithBinding(session, options, binding) : real->CreateStatus(ORT_INVALID_ARGUMENT, "no run options");
}

static OrtStatus *synchronize(OrtIoBinding *binding) {
	NOTE("; wait for the outputs");
	return real->SynchronizeBoundOutputs(binding);
}

static const OrtApiBase *real_base(void) {
	return ((const OrtApiBase *(*)(void))dlsym(dlopen(getenv("STANDIN_REAL"), RTLD_NOW), "OrtGetApiBase"))();
}

static const OrtApi *get_api(uint32_t version) {
	real = real_base()->GetApi(version);
	api = *real;
	api.GetAvailableProviders = providers, api.ReleaseAvailableProviders = release_providers;
	api.CreateMemoryInfo = memory, api.CreateTensorWithDataAsOrtValue = tensor;
	api.RunWithBinding = run, api.SynchronizeBoundOutputs = synchronize;
	REPLACE(CUDA);
	REPLACE(TensorRT);
	return &api;
}

static const char *get_version(void) { return getenv("STANDIN_VERSION") ?: real_base()->GetVersionString(); }

const OrtApiBase *OrtGetApiBase(void) {
	static const OrtApiBase base = {get_api, get_version};
	return &base;
}
