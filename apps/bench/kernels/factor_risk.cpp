// The risk matrix of a factor model: B F B^T, plus each asset's specific variance on the diagonal.
#include "factor_risk.h"

void factor_risk(const Matrix &loadings, const Matrix &factor_cov, const std::vector<double> &specific,
                 Matrix &risk) {
  const std::size_t assets = loadings.rows(), factors = loadings.cols();
  Matrix scaled(assets, factors);
  for (std::size_t i = 0; i < assets; ++i)
    for (std::size_t j = 0; j < factors; ++j)
      for (std::size_t k = 0; k < factors; ++k)
        scaled(i, j) += loadings(i, k) * factor_cov(k, j);

  for (std::size_t i = 0; i < assets; ++i) {
    for (std::size_t j = 0; j < assets; ++j) {
      double sum = 0.0;
      for (std::size_t k = 0; k < factors; ++k) sum += scaled(i, k) * loadings(j, k);
      risk(i, j) = sum;
    }
    risk(i, i) += specific[i];
  }
}
