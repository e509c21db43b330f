/* Bakes a facial animation: each frame's vertices are the rest pose plus a weighted sum of morph targets. */
#include "blend_shapes.h"

void blend_shapes(const Rig *rig, const float *weights, int frames, Vec3 *out) {
  for (int f = 0; f < frames; f++) {
    const float *w = weights + f * rig->shape_count;
    for (int v = 0; v < rig->vertex_count; v++) {
      Vec3 p = rig->rest[v];
      for (int s = 0; s < rig->shape_count; s++) {
        const Vec3 *d = &rig->deltas[s * rig->vertex_count + v];
        p.x += w[s] * d->x;
        p.y += w[s] * d->y;
        p.z += w[s] * d->z;
      }
      out[f * rig->vertex_count + v] = p;
    }
  }
}
