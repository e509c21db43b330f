#include "harness.h"

void polynomial_values(const double *coef, int degree, const double *xs, double *ys, long count);

void run(void) {
  const long count = 500000;
  double *coef = doubles(91), *xs = doubles(count), *ys = doubles(count);
  while (again()) polynomial_values(coef, 90, xs, ys, count);
}
