// A strict stand-in for libamdhip64, with two gfx942 devices. The real header checks every signature.
// hip_gl.h has the calls that share GL's buffers and textures.
#include <elf.h>
#include <hip/hip_runtime_api.h>

#include "core.h"

typedef struct ihipStream_t Stream;
typedef struct ihipModuleSymbol_t Kernel;

// A Point is reached when a stream has done so many operations.
typedef struct {
    Stream *stream;
    uint64_t count;
} Point;

typedef struct Operation {
    struct Operation *next;
    Point after;
    Copy copy;
    Kernel *kernel;
    Launch launch;
} Operation;

struct ihipStream_t {
    Object object;
    Operation *first, *last;
    uint64_t queued, done;
};

struct ihipEvent_t {
    Object object;
    Point point;
};

struct ihipModule_t {
    Object object;
    uintptr_t number;
};

struct ihipModuleSymbol_t {
    Object object;
    hipModule_t module;
    KernelInfo info;
};

static bool initialised, faulted;
static __thread int current;

#define API()                                     \
    LOCKED();                                     \
    REQUIRE(initialised, hipErrorNotInitialized)
#define CHECK(rule) REQUIRE(rule, hipErrorInvalidValue)
#define OURS(handle, kind) CHECK(alive(handle, kind) && ((Object *)(handle))->device == current)

static hipError_t health(void) { return faulted ? hipErrorIllegalAddress : hipSuccess; }

static bool run_operation(int device, Operation *op)
{
    if (op->kernel) {
        REQUIRE(alive(op->kernel->module, MODULE), false);
        return run_kernel(device, op->launch);
    }
    return !op->copy.width || run_copy(device, &op->copy);
}

static void run_to(Point p)
{
    for (Stream *s = p.stream; s && s->done < p.count; s->done++) {
        Operation *op = s->first;
        run_to(op->after);
        faulted = faulted || !run_operation(s->object.device, op);
        s->first = op->next;
        free((void *)op->launch.args);
        free(op);
    }
}

static void run_all(void)
{
    EACH(Stream, s, STREAM)
        run_to((Point){s, s->queued});
}

static hipError_t enqueue(Stream *s, Operation op)
{
    enum { DEPTH = 256 };
    OURS(s, STREAM);
    Operation *copy = memcpy(malloc(sizeof op), &op, sizeof op);
    s->last = *(s->first ? &s->last->next : &s->first) = copy;
    if (++s->queued > DEPTH)
        run_to((Point){s, s->queued - DEPTH});
    return health();
}

hipError_t hipInit(unsigned flags)
{
    LOCKED();
    CHECK(flags == 0);
    initialised = true;
    return hipSuccess;
}

const char *hipGetErrorName(hipError_t e) { return e == hipErrorIllegalAddress ? "hipErrorIllegalAddress" : "hipError"; }

hipError_t hipGetDeviceCount(int *n) { return *n = DEVICES, hipSuccess; }

hipError_t hipGetDevice(int *device) { return *device = current, hipSuccess; }

hipError_t hipSetDevice(int device)
{
    CHECK(device >= 0 && device < DEVICES);
    current = device;
    return hipSuccess;
}

// ROCm 6 and 7 export the function with this header's struct under this name.
hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_t *p, int device)
{
    API();
    CHECK(device >= 0 && device < DEVICES);
    memset(p, 0xa5, sizeof *p);
    strcpy(p->name, "Stand-in MI300X");
    strcpy(p->gcnArchName, "gfx942:sramecc+:xnack-");
    p->multiProcessorCount = 4;
    return hipSuccess;
}

hipError_t hipDeviceSynchronize(void)
{
    API();
    run_all();
    return health();
}

hipError_t hipMemGetInfo(size_t *available, size_t *total)
{
    API();
    *total = CAPACITY, *available = CAPACITY - used(current);
    return health();
}

static hipError_t give(void **pointer, int device, size_t size)
{
    CHECK(size > 0);
    Memory *m = allocate(device, size);
    if (!m)
        return hipErrorOutOfMemory;
    m->visible |= device == HOST ? ~0u : 0;
    *pointer = (void *)m->region.base;
    return hipSuccess;
}

// Both kinds of free wait for the device.
static hipError_t take_back(void *pointer, int device)
{
    Memory *m = memory_at(pointer, 1);
    CHECK(m && m->region.base == (uintptr_t)pointer && m->object.device == device);
    run_all();
    release(m);
    return health();
}

hipError_t hipMalloc(void **pointer, size_t size)
{
    API();
    return give(pointer, current, size);
}

hipError_t hipHostMalloc(void **pointer, size_t size, unsigned flags)
{
    API();
    CHECK(flags == hipHostMallocPortable);
    return give(pointer, HOST, size);
}

hipError_t hipFree(void *pointer)
{
    API();
    return take_back(pointer, current);
}

hipError_t hipHostFree(void *pointer)
{
    API();
    return take_back(pointer, HOST);
}

hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t s)
{
    API();
    CHECK(kind == hipMemcpyHostToDevice || kind == hipMemcpyDeviceToHost || kind == hipMemcpyDeviceToDevice);
    Copy c = {dst, src, dst_pitch, src_pitch, width, height, kind == hipMemcpyDeviceToHost, kind == hipMemcpyHostToDevice};
    CHECK(copy_valid(current, &c));
    return enqueue(s, (Operation){.copy = c});
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, void *src, size_t n, hipStream_t s)
{
    return hipMemcpy2DAsync(dst, n, src, n, n, 1, hipMemcpyHostToDevice, s);
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t n, hipStream_t s)
{
    return hipMemcpy2DAsync(dst, n, src, n, n, 1, hipMemcpyDeviceToHost, s);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t n, hipStream_t s)
{
    return hipMemcpy2DAsync(dst, n, src, n, n, 1, hipMemcpyDeviceToDevice, s);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *s, unsigned flags)
{
    API();
    CHECK(flags == hipStreamNonBlocking);
    *s = create(STREAM, current, sizeof **s);
    return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t s)
{
    API();
    OURS(s, STREAM);
    run_all();
    destroy(s);
    return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t s, hipEvent_t e, unsigned flags)
{
    API();
    CHECK(alive(e, EVENT) && flags == 0);
    return enqueue(s, (Operation){.after = e->point});
}

hipError_t hipEventCreateWithFlags(hipEvent_t *e, unsigned flags)
{
    API();
    CHECK(flags == (hipEventBlockingSync | hipEventDisableTiming));
    *e = create(EVENT, current, sizeof **e);
    return hipSuccess;
}

hipError_t hipEventDestroy(hipEvent_t e)
{
    API();
    OURS(e, EVENT);
    destroy(e);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t e, hipStream_t s)
{
    API();
    OURS(e, EVENT);
    OURS(s, STREAM);
    e->point = (Point){s, s->queued};
    return health();
}

// Each query lets one operation run, so that polling ends.
hipError_t hipEventQuery(hipEvent_t e)
{
    API();
    OURS(e, EVENT);
    Stream *s = e->point.stream;
    if (!s || s->done >= e->point.count)
        return health();
    run_to((Point){s, s->done + 1});
    return hipErrorNotReady;
}

// ROCm sleeps only for an event whose flags are exactly hipEventBlockingSync, and 6.2 not even then.
hipError_t hipEventSynchronize(hipEvent_t e)
{
    API();
    OURS(e, EVENT);
    bool spins = e->point.stream && e->point.stream->done < e->point.count;
    run_to(e->point);
    CHECK(!spins);
    return health();
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    API();
    const Elf64_Ehdr *elf = image;
    if (memcmp(image, ELFMAG, SELFMAG))
        return hipErrorInvalidImage;
    uintptr_t number = emulator.load(image, elf->e_shoff + elf->e_shnum * elf->e_shentsize);
    if (!number)
        return hipErrorNoBinaryForGpu;
    *module = create(MODULE, current, sizeof **module);
    (*module)->number = number;
    return hipSuccess;
}

// Unloading does not wait, so a launch that is still queued complains when it runs.
hipError_t hipModuleUnload(hipModule_t module)
{
    API();
    OURS(module, MODULE);
    destroy(module);
    return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *kernel, hipModule_t module, const char *name)
{
    API();
    OURS(module, MODULE);
    KernelInfo info;
    if (!emulator.find(module->number, name, &info))
        return hipErrorNotFound;
    *kernel = create(KERNEL, current, sizeof **kernel);
    (*kernel)->module = module, (*kernel)->info = info;
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t k, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                 unsigned bz, unsigned shared, hipStream_t s, void **params, void **extra)
{
    API();
    OURS(k, KERNEL);
    CHECK(alive(k->module, MODULE) && params && !extra);
    if (((uint64_t)gx * bx | (uint64_t)gy * by | (uint64_t)gz * bz) >> 32)
        return hipErrorInvalidConfiguration;
    void *args = memcpy(malloc(k->info.explicit_size + 1), params[0], k->info.explicit_size);
    return enqueue(s, (Operation){.kernel = k, .launch = {k->info.id, {gx, gy, gz}, {bx, by, bz}, shared, args}});
}

#include "hip_gl.h"
