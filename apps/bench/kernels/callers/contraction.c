#include "harness.h"

void contraction(int n, int m, double t[n][m][m], double v[m][n][m][n], double r[n][n][n]);

void run(void) {
  const int n = 44, m = 26;
  void *t = doubles(n * m * m), *v = doubles(m * n * m * n), *r = doubles(n * n * n);
  while (again()) contraction(n, m, t, v, r);
}
