#include "harness.h"

void kernel_density(const double *queries, size_t nq, const double *samples, size_t ns, size_t dim, double bandwidth,
                    double *density);

void run(void) {
  const size_t nq = 1100, ns = 2000, dim = 40;
  double *queries = doubles(nq * dim), *samples = doubles(ns * dim), *density = doubles(nq);
  while (again()) kernel_density(queries, nq, samples, ns, dim, 9.0, density);
}
