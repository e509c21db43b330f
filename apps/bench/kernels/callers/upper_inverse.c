#include "harness.h"

void upper_inverse(int n, const double r[n][n], double inv[n][n]);

void run(void) {
  const int n = 690;
  double *r = doubles(n * n), *inv = doubles(n * n);
  for (int i = 0; i < n; i++) r[i * n + i] += 30;
  while (again()) upper_inverse(n, (void *)r, (void *)inv);
}
