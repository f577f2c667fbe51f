// The GL interop of the HIP stand-in: registering, mapping and copying buffers and textures.

// A GL object is a square of bytes, which lasts while it is registered.
enum { GL_SIDE = 64 };

struct _hipGraphicsResource {
    Object object;
    Memory *memory;
    bool texture, mapped;
};

// Each call of hipGraphicsSubResourceGetMappedArray makes one of these, which only hipFreeArray frees.
typedef struct {
    Object object;
    hipGraphicsResource_t texture;
} Array;

static bool gl_ready;

// GL renders on device 0.
hipError_t hipGLGetDevices(unsigned *n, int *devices, unsigned room, hipGLDeviceList which)
{
    API();
    CHECK(room > 0 && which == hipGLDeviceListAll);
    *n = 1, *devices = 0, gl_ready = true;
    return hipSuccess;
}

static hipError_t register_object(hipGraphicsResource_t *r, unsigned flags, bool texture)
{
    CHECK(gl_ready && current == 0 && flags <= hipGraphicsRegisterFlagsWriteDiscard);
    *r = create(RESOURCE, current, sizeof **r);
    (*r)->memory = allocate(current, GL_SIDE * GL_SIDE), (*r)->texture = texture;
    return hipSuccess;
}

hipError_t hipGraphicsGLRegisterBuffer(hipGraphicsResource **r, GLuint name, unsigned flags)
{
    API();
    return name ? register_object(r, flags, false) : hipErrorInvalidValue;
}

hipError_t hipGraphicsGLRegisterImage(hipGraphicsResource **r, GLuint name, GLenum target, unsigned flags)
{
    API();
    return name && target ? register_object(r, flags, true) : hipErrorInvalidValue;
}

hipError_t hipGraphicsUnregisterResource(hipGraphicsResource_t r)
{
    API();
    OURS(r, RESOURCE);
    CHECK(!r->mapped);
    EACH(Array, array, ARRAY)
        CHECK(array->texture != r);
    release(r->memory);
    destroy(r);
    return hipSuccess;
}

static hipError_t set_mapped(int n, hipGraphicsResource_t *r, hipStream_t s, bool mapped)
{
    OURS(*r, RESOURCE);
    OURS(s, STREAM);
    CHECK(n == 1 && (*r)->mapped != mapped);
    run_to((Point){s, s->queued});
    (*r)->mapped = mapped, (*r)->memory->visible = mapped;
    return health();
}

hipError_t hipGraphicsMapResources(int n, hipGraphicsResource_t *r, hipStream_t s)
{
    API();
    return set_mapped(n, r, s, true);
}

hipError_t hipGraphicsUnmapResources(int n, hipGraphicsResource_t *r, hipStream_t s)
{
    API();
    return set_mapped(n, r, s, false);
}

hipError_t hipGraphicsResourceGetMappedPointer(void **pointer, size_t *size, hipGraphicsResource_t r)
{
    API();
    CHECK(alive(r, RESOURCE) && r->mapped && !r->texture);
    *pointer = (void *)r->memory->region.base, *size = r->memory->region.size;
    return hipSuccess;
}

hipError_t hipGraphicsSubResourceGetMappedArray(hipArray_t *array, hipGraphicsResource_t r, unsigned layer, unsigned level)
{
    API();
    CHECK(alive(r, RESOURCE) && r->mapped && r->texture && !layer && !level);
    Array *made = create(ARRAY, current, sizeof *made);
    made->texture = r;
    *array = (hipArray_t)made;
    return hipSuccess;
}

hipError_t hipFreeArray(hipArray *array)
{
    API();
    OURS(array, ARRAY);
    run_all();
    destroy(array);
    return health();
}

int standin_arrays(void)
{
    LOCKED();
    return count(ARRAY);
}

static char *texels(const void *array, size_t x, size_t y)
{
    LOCKED();
    REQUIRE(alive(array, ARRAY), NULL);
    return (char *)((const Array *)array)->texture->memory->region.base + y * GL_SIDE + x;
}

hipError_t hipMemcpy2DToArrayAsync(hipArray *dst, size_t x, size_t y, const void *src, size_t pitch, size_t width,
                                   size_t height, hipMemcpyKind kind, hipStream_t s)
{
    return hipMemcpy2DAsync(texels(dst, x, y), GL_SIDE, src, pitch, width, height, kind, s);
}

hipError_t hipMemcpy2DFromArrayAsync(void *dst, size_t pitch, hipArray_const_t src, size_t x, size_t y, size_t width,
                                     size_t height, hipMemcpyKind kind, hipStream_t s)
{
    return hipMemcpy2DAsync(dst, pitch, texels(src, x, y), GL_SIDE, width, height, kind, s);
}
