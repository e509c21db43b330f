#include "harness.h"
#include "../factor_risk.h"

void run(void) {
  const std::size_t assets = 1100, factors = 84;
  Matrix loadings(assets, factors), factor_cov(factors, factors), risk(assets, assets);
  std::vector<double> specific(assets);
  fill_doubles(loadings.data(), assets * factors);
  fill_doubles(factor_cov.data(), factors * factors);
  fill_doubles(specific.data(), assets);
  fill_doubles(risk.data(), assets * assets);
  while (again()) factor_risk(loadings, factor_cov, specific, risk);
}
