#include "harness.h"

void correlated_shocks(size_t scenarios, size_t assets, const double *chol, const double *drift,
                       const double *vol, const double *draws, double *returns);

void run(void) {
  const size_t scenarios = 2500, assets = 250;
  double *chol = doubles(assets * assets), *drift = doubles(assets), *vol = doubles(assets);
  double *draws = doubles(scenarios * assets), *returns = doubles(scenarios * assets);
  while (again()) correlated_shocks(scenarios, assets, chol, drift, vol, draws, returns);
}
