#include "harness.h"

void matvec(float *y, const float *x, const float *w, int n, int d);

void run(void) {
  const int n = 1100, d = 1500;
  float *y = floats(d), *x = floats(n), *w = floats(n * d);
  while (again())
    for (int token = 0; token < 30; token++) matvec(y, x, w, n, d);
}
