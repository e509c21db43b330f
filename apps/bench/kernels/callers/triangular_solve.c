#include "harness.h"

void triangular_solve(int n, int nrhs, const double *L, double *B);

void run(void) {
  const int n = 520, nrhs = 450;
  double *l = doubles(n * n), *b = doubles(n * nrhs);
  for (int i = 0; i < n; i++) l[i * n + i] += n;
  while (again()) triangular_solve(n, nrhs, l, b);
}
