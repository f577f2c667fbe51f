// A pixel format: one row of the table in format.go, as layout_source.go spells it.
// Users' kernels see these types too, which is why their names have a prefix. layout.h gives them short ones.

#ifndef GSTGPU_FORMAT
#define GSTGPU_FORMAT

// A plane is rows of cells: the shortest run of bytes that repeats.
typedef struct {
  int cell_bytes, cell_pixels, sub_y;
  int short_bytes, short_pixels;  // unless 0: a row's last cell has only these bytes, if it has at most these pixels
  unsigned filler;
} gstgpu_PlaneLayout;

// A component with no bits is absent or unused. at holds the lowest bit of each sample in a cell.
typedef struct {
  int plane, bits, sub_x, sub_y, per_cell;
  int palette_byte;  // where it is in a colour of the palette
  int at[6];
} gstgpu_Component;

typedef struct {
  int planes, floating;
  int palette;    // every component is the index in plane 0, and plane 1 is one row with a cell for each colour
  int high_byte;  // unless 0, each field lies in two bytes, and this is the step from the lower to the higher
  int sub_x, sub_y, cosited_x, cosited_y;
  gstgpu_PlaneLayout p[4];
  gstgpu_Component c[4];
} gstgpu_Format;

#endif
