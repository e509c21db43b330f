#include "harness.h"
#include "../blend_shapes.h"

void run(void) {
  const int vertices = 5023, shapes = 52, frames = 240;
  Rig rig = {vertices, shapes, (Vec3 *)floats(3 * vertices), (Vec3 *)floats(3 * vertices * shapes)};
  float *weights = floats(frames * shapes);
  Vec3 *out = (Vec3 *)floats(3 * frames * vertices);
  while (again()) blend_shapes(&rig, weights, frames, out);
}
