#include "harness.h"
#include "../ldl_factor.h"

void run(void) {
  const long n = 730;
  sym_matrix m = {n, n, doubles(n * n)};
  double *d = doubles(n);
  for (long i = 0; i < n; i++) m.data[i * n + i] += n;
  while (again()) ldl_factor(&m, d);
}
