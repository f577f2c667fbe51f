// The arguments of a launch, and the list of marks. args.go has the same structs.

typedef struct {
  u8 *data;
  int pitch, rows, row_bytes, padding;
} Plane;

typedef struct {
  short x0, y0, x1, y1;
} ShortRect;

// One thing to draw. Colours are the frame's components and then alpha, in 65535ths of the largest code.
typedef struct __attribute__((aligned(16))) {
  ShortRect rect;  // inside the frame
  u16 kind;
  u8 across, down;  // TEXT: across counts its spans. PIXELATE, BLUR: the cells each way
  u32 detail;       // TEXT, SPRITE: where its details start, in units of 8 bytes. PIXELATE, BLUR: its first cell
  u16 ink[4];
  u16 paper[4];  // TEXT: the colour behind it. OUTLINE: the corners of its hole
} Mark;

// A piece of text in the atlas: rows of coverage, one after another.
typedef struct {
  u32 offset;
  u16 width, height;
} Span;

// One direction of a sprite. Places in the frame count from the corner of its mark.
typedef struct {
  int size, step;    // its texels, and the distance in memory from one to the next, which a turn may make negative
  float first;       // where the centre of the mark's first pixel is, in texels
  float scale;       // texels for each pixel
  float start, end;  // its edges
} Stretch;

// A picture in BGRA or AYUV.
typedef struct {
  const u32 *origin;
  Stretch x, y;
  float alpha;
  u8 yuv, premultiplied;
  u8 exact;  // each pixel is one texel
  u8 padding;
} Sprite;

typedef struct {
  Plane planes[4];
  const Mark *marks;
  const i64 *details;
  const u8 *atlas;
  float *means;  // four for each cell
  int count, width, height;
  int fields;          // rows of chroma belong to the two fields in turn
  int column, row;     // the tile that the grid starts at
  int grid_x, grid_y;  // the edges of cells lie on multiples of these, so that no chroma sample is split
  int aligned;
  int premultiplied;  // the frame's colour has been multiplied by its alpha
  float from_ayuv[3][4], from_rgb[3][4];
  Light light;
} Args;
