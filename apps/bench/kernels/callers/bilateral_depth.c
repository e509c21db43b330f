#include "harness.h"

void bilateral_depth(const float *depth, float *out, int rows, int cols, const float *spatial, int r,
                     float range);

void run(void) {
  const int rows = 480, cols = 848, r = 4;
  float *depth = floats(rows * cols), *out = floats(rows * cols), *spatial = floats(81);
  for (int i = 0; i < 81; i++) spatial[i] += 0.1f;
  while (again()) bilateral_depth(depth, out, rows, cols, spatial, r, 0.8f);
}
