#include "harness.h"

void lu(int n, double a[n][n]);

void run(void) {
  const int n = 950;
  double *a = doubles(n * n);
  for (int i = 0; i < n; i++) a[i * n + i] += n;
  while (again()) lu(n, (void *)a);
}
