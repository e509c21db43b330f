#include "harness.h"

void product_cleared(size_t m, size_t n, size_t k, const double *a, const double *b, double *c);

void run(void) {
  const size_t m = 600, n = 700, k = 650;
  double *a = doubles(m * k), *b = doubles(k * n), *c = doubles(m * n);
  while (again()) product_cleared(m, n, k, a, b, c);
}
