/* Turns independent draws into correlated asset returns for each scenario, with a lower-triangular factor. */
#include <stddef.h>

void correlated_shocks(size_t scenarios, size_t assets, const double *chol, const double *drift,
                       const double *vol, const double *draws, double *returns) {
  for (size_t s = 0; s < scenarios; s++) {
    const double *z = draws + s * assets;
    double *r = returns + s * assets;
    for (size_t i = 0; i < assets; i++) {
      double shock = 0.0;
      for (size_t j = 0; j <= i; j++) shock += chol[i * assets + j] * z[j];
      r[i] = drift[i] + vol[i] * shock;
    }
  }
}
