#include "harness.h"

void depthwise(const float *src, const float *taps, float *dst, int H, int W, int C);

void run(void) {
  const int H = 170, W = 170, C = 144;
  float *src = floats(H * W * C), *taps = floats(9 * C), *dst = floats(H * W * C);
  while (again()) depthwise(src, taps, dst, H, W, C);
}
