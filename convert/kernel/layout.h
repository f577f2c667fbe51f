// The types of format.h, by the names that our own code uses.

#define ALPHA 3

typedef gstgpu_PlaneLayout PlaneLayout;
typedef gstgpu_Component Component;
typedef gstgpu_Format Format;
