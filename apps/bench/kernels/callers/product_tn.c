#include "harness.h"

void product_tn(int m, int n, int p, double beta, double a[p][m], double b[p][n], double c[m][n]);

void run(void) {
  const int m = 370, n = 410, p = 390;
  void *a = doubles(p * m), *b = doubles(p * n), *c = doubles(m * n);
  while (again()) product_tn(m, n, p, 0.25, a, b, c);
}
