#include "harness.h"

void product_flat(int m, int n, int p, const double *A, int lda, const double *B, int ldb, double *C, int ldc);

void run(void) {
  const int m = 410, n = 390, p = 430;
  double *a = doubles(m * (p + 2)), *b = doubles(p * (n + 6)), *c = doubles(m * n);
  while (again()) product_flat(m, n, p, a, p + 2, b, n + 6, c, n);
}
