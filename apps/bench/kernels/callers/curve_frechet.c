#include "harness.h"

float curve_frechet(const float *p, unsigned n, const float *q, unsigned m, float *ca);

void run(void) {
  const unsigned n = 4500, m = 3800;
  float *p = floats(2 * n), *q = floats(2 * m), *ca = floats(n * m);
  while (again()) curve_frechet(p, n, q, m, ca);
}
