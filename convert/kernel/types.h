// The arguments of a launch. args.go has the same structs.

typedef struct {
  u8 *data;
  int pitch, rows;
} Surface;

// The window of output sample i starts at first + i·step and is span long, all in 32.32 fixed
// point, so no table of weights is needed and any geometry is only an argument.
typedef struct {
  i64 first, step, span;
  float lead;    // the filter's argument at a sample that starts the window exactly
  float scale;   // its increase from one sample to the next
  int lo, hi;    // the samples that count
  int taps;      // the most samples that a window holds
  short tent;    // this axis is not scaled, so interpolate linearly whatever the method
  short repeat;  // the edge sample repeats, where otherwise the window is cut at the edge
} Axis;

// Lines of floats in a GPU's shared memory: where the first starts, and the distance to the next.
typedef struct {
  int origin, pitch;
} Lines;

// One picture on its way into the output.
typedef struct {
  Surface planes[4];
  Axis axes[2][2];  // for each pass, across and down the input
  Rect into;
  int width, aligned;
  int swap;    // the input's rows become the output's columns
  int op;      // how it is blended
  int opaque;  // nothing under it shows
  float alpha;
  float premultiplied;  // 1 or 0
  float black[2];       // what premultiplying draws the first component and the others towards, as code / 2^bits
  int trim;             // the bytes from here to the layer's Trim, or 0
  Lines lines[6];       // laid out by schedule_wide.go or schedule_quads.go
  Constants constants;  // of the pixel operations; last, since its size depends on them
} Layer;

// A layer's rounded corners, border and label. The colours are in the output's components, with straight alpha.
typedef struct {
  Rect outline, label;
  float radius, border_width;
  i64 mask, mask_pitch;  // the mask of the label's text: its offset from the start of the list of layers, and its pitch
  float border[4], plate[4], text[4];
} Trim;

// A mix has one launch for each group of layers that share a program.
typedef struct {
  int first, end;       // this launch's layers
  int column, row;      // the tile that its grid starts at
  int across;           // tiles in a row of the output
  int canvas_floats;    // the room that each tile has in canvas
  float *canvas;        // holds a tile, unrounded, from one launch to the next
} LayerGroup;

typedef struct {
  Surface out[4];
  int width, height, aligned, tile_w, tile_h;
  float upper_row;  // the upper row's weight when two rows are averaged into one of chroma
  float background[2][4];
  float gain[4], bias[4];
#if MIX || BATCH
  const u8 *layers;
  int count, layer_bytes, checker;
  int row_order;  // unless 0: the offset from layers of a table that gives the row of tiles for each row of the grid
  i64 batch_bytes;
  LayerGroup group;
#else
  Layer layer;
#endif
} Args;

#if MIX || BATCH
FN const Layer *layer_at(const Args *a, int i) { return (const Layer *)(a->layers + (u32)(i * a->layer_bytes)); }
// How far into the output tensor i of a batch starts.
FN i64 batch_offset(const Args *a, int i) { return i * a->batch_bytes; }
#else
FN const Layer *layer_at(const Args *a, int i) { return &a->layer; }
FN i64 batch_offset(const Args *a, int i) { return 0; }
#endif

FN u8 *row_of(const Surface *s, int y) { return s->data + (i64)y * s->pitch; }
