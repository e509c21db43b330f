#include "harness.h"

void product_ikj(int n, const float *restrict a, const float *restrict b, float *restrict c);

void run(void) {
  const int n = 840;
  float *a = floats(n * n), *b = floats(n * n), *c = floats(n * n);
  while (again()) product_ikj(n, a, b, c);
}
