#include "harness.h"

void conv_strided(const float *in, const float *weights, const float *bias, float *out, int channels, int size,
                  int filters, int k, int stride, int pad);

void run(void) {
  const int channels = 32, size = 96, filters = 64;
  float *in = floats(channels * size * size), *weights = floats(filters * channels * 9), *bias = floats(filters);
  float *out = floats(filters * size * size / 4);
  while (again()) conv_strided(in, weights, bias, out, channels, size, filters, 3, 2, 1);
}
