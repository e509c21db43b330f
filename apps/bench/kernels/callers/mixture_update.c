#include "harness.h"

void mixture_update(unsigned n, unsigned dim, unsigned ncomp, const float *x, const float *resp,
                    float *weight, float *mean, float *var);

void run(void) {
  const unsigned n = 7000, dim = 39, ncomp = 32;
  float *x = floats(n * dim), *resp = floats(n * ncomp);
  float *weight = floats(ncomp), *mean = floats(ncomp * dim), *var = floats(ncomp * dim);
  while (again()) mixture_update(n, dim, ncomp, x, resp, weight, mean, var);
}
