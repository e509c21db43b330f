#include "harness.h"

void product_blocked(int n, const double *a, const double *b, double *c);

void run(void) {
  const int n = 470;
  double *a = doubles(n * n), *b = doubles(n * n), *c = doubles(n * n);
  while (again()) product_blocked(n, a, b, c);
}
