#include "harness.h"

void short_axpy(int n, double a, const double *x, double *y);

void run(void) {
  const int n = 200;
  double *x = doubles(n), *y = doubles(n);
  while (again())
    for (int call = 0; call < 1500000; call++) short_axpy(n, 1e-3, x, y);
}
