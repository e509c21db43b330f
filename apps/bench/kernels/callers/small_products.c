#include "harness.h"

void small_product(int n, const double *a, const double *b, double *c);

void run(void) {
  const int n = 5, count = 500;
  double *a = doubles(count * n * n), *b = doubles(count * n * n), *c = doubles(count * n * n);
  while (again())
    for (int round = 0; round < 800; round++)
      for (int k = 0; k < count * n * n; k += n * n) small_product(n, a + k, b + k, c + k);
}
