#include "harness.h"

void normal_equations(int nobs, int npar, const double *jac, int ldj, const double *weight,
                      const double *resid, double *alpha, int lda, double *beta);

void run(void) {
  const int nobs = 5000, npar = 330, ld = 336;
  double *jac = doubles(nobs * ld), *weight = doubles(nobs), *resid = doubles(nobs);
  double *alpha = doubles(npar * ld), *beta = doubles(npar);
  while (again()) normal_equations(nobs, npar, jac, ld, weight, resid, alpha, ld, beta);
}
