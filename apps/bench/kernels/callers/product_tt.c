#include "harness.h"

void product_tt(long m, long n, long k, const double *a, const double *b, double *c);

void run(void) {
  const long m = 400, n = 380, k = 420;
  double *a = doubles(m * k), *b = doubles(k * n), *c = doubles(m * n);
  while (again()) product_tt(m, n, k, a, b, c);
}
