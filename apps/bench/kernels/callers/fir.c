#include "harness.h"

void fir(const float *x, const float *h, float *y, size_t count, size_t taps);

void run(void) {
  const size_t count = 500000, taps = 127;
  float *x = floats(count + taps - 1), *h = floats(taps), *y = floats(count);
  while (again()) fir(x, h, y, count, taps);
}
