#include "harness.h"

void patch_embedding(int channels, int side, int patch, int dim, const float *image, const float *weight,
                     const float *position, float *tokens);

void run(void) {
  const int channels = 3, side = 224, patch = 16, dim = 384, count = 14 * 14;
  float *image = floats(channels * side * side), *weight = floats(dim * channels * patch * patch);
  float *position = floats(count * dim), *tokens = floats(count * dim);
  while (again()) patch_embedding(channels, side, patch, dim, image, weight, position, tokens);
}
