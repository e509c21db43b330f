typedef struct {
  float x, y, z;
} Vec3;

typedef struct {
  int vertex_count, shape_count;
  Vec3 *rest;
  Vec3 *deltas; /* shape_count blocks of vertex_count offsets */
} Rig;

void blend_shapes(const Rig *rig, const float *weights, int frames, Vec3 *out);
