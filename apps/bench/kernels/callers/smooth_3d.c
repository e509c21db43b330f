#include "harness.h"

void smooth_3d(int sweeps, int n, float a[n][n][n], float b[n][n][n]);

void run(void) {
  const int n = 180;
  void *a = floats(n * n * n), *b = floats(n * n * n);
  while (again()) smooth_3d(10, n, a, b);
}
