#include "harness.h"

void conv_channels(int filters, int channels, int height, int width, int ksize, const float *in,
                   const float *weights, const float *bias, float *out);

void run(void) {
  const int filters = 48, channels = 32, side = 58;
  float *in = floats(channels * side * side), *weights = floats(filters * channels * 9), *bias = floats(filters);
  float *out = floats(filters * 56 * 56);
  while (again()) conv_channels(filters, channels, side, side, 3, in, weights, bias, out);
}
