#include "harness.h"

void max_pool(int planes, int h, int w, const float *in, float *out);

void run(void) {
  const int planes = 64, h = 113, w = 113;
  float *in = floats(planes * h * w), *out = floats(planes * 56 * 56);
  while (again())
    for (int call = 0; call < 60; call++) max_pool(planes, h, w, in, out);
}
