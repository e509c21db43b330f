// Solves A x = b by Gaussian elimination with partial pivoting, leaving x in b.
#include "pivoted_solve.h"

#include <cmath>
#include <utility>

void pivoted_solve(Square &a, std::vector<double> &b) {
  const std::size_t n = a.size();
  for (std::size_t k = 0; k < n; ++k) {
    std::size_t pivot = k;
    for (std::size_t i = k + 1; i < n; ++i)
      if (std::abs(a[i][k]) > std::abs(a[pivot][k])) pivot = i;
    for (std::size_t j = k; j < n; ++j) std::swap(a[k][j], a[pivot][j]);
    std::swap(b[k], b[pivot]);

    for (std::size_t i = k + 1; i < n; ++i) {
      const double factor = a[i][k] / a[k][k];
      for (std::size_t j = k + 1; j < n; ++j) a[i][j] -= factor * a[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (std::size_t i = n; i-- > 0;) {
    for (std::size_t j = i + 1; j < n; ++j) b[i] -= a[i][j] * b[j];
    b[i] /= a[i][i];
  }
}
