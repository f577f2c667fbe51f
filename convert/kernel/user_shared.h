// What passes between our code and a user's kernel. The two see none of each other's names: on a GPU
// they are in different namespaces, and on the host in different translation units.

#if defined(__HIPCC_RTC__) || defined(__CUDACC_RTC__)
#define GSTGPU_NAMESPACES 1
#define GSTGPU_GPU 1
#define GSTGPU_SHARED static __device__ __forceinline__
#define GSTGPU_INLINE static __device__ __forceinline__
#define GSTGPU_TABLE static __device__ constexpr
#else
#define GSTGPU_NAMESPACES 0
#ifndef GSTGPU_GPU
#define GSTGPU_GPU 0
#endif
#define GSTGPU_SHARED __attribute__((visibility("hidden")))
#define GSTGPU_INLINE static inline __attribute__((always_inline))
#define GSTGPU_TABLE static const
#endif

// Marks a function so that everything it calls is inlined, as a GPU's compiler does anyway. The host's compiler can then
// vectorise the function's loop, and knows the pictures' formats even inside the kernel's own helpers.
#if GSTGPU_GPU
#define GSTGPU_FLAT
#else
#define GSTGPU_FLAT __attribute__((flatten))
#endif

// Marks a loop whose iterations do not depend on each other.
#if GSTGPU_GPU
#define GSTGPU_INDEPENDENT
#elif defined(__clang__)
#define GSTGPU_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define GSTGPU_INDEPENDENT _Pragma("GCC ivdep")
#endif

// How many sets of a measurement's numbers lie side by side.
#define GSTGPU_LANES (GSTGPU_GPU ? 1 : 128)

typedef struct {
  int width, height;
  unsigned char *data[4];
  int pitch[4];
} gstgpu_Frame;

// One plane of a picture in memory.
typedef struct {
  const unsigned char *data;
  int pitch, rows;
} gstgpu_Plane;

// A picture among a kernel's arguments. params.go has the same struct.
typedef struct {
  gstgpu_Plane planes[4];
  float to_rgb[3][4];  // from code / 2^bits
  int width, height, aligned;
} gstgpu_Picture;

// How a kernel reaches its input while it makes pixel x, y.
typedef struct {
  int width, height, x, y;
  // Decoded pixels around x, y. On a GPU they are RGBA, this points at the start of the thread's block in
  // the pixel's row, and the pixel is `column` further on. On the host each channel is a plane of its own,
  // and this points at the pixel's red.
  const float *tile;
  int column, pitch, plane;
  const void *layer;              // for gstgpu_read_pixel
  const gstgpu_Picture *picture;  // unless null, the kernel decodes its input from this instead
} gstgpu_View;

// Decodes one pixel of the input from memory, as RGBA. Beyond the edge it gives the nearest.
#if GSTGPU_NAMESPACES
namespace gstgpu {
GSTGPU_SHARED void gstgpu_read_pixel(const void *layer, int x, int y, float *rgba);
}
using gstgpu::gstgpu_read_pixel;
#else
GSTGPU_SHARED void gstgpu_read_pixel(const void *layer, int x, int y, float *rgba);
#endif
