#include <algorithm>
#include <cmath>
#include <vector>

// Dynamic time warping. The first row and column of cost are already set.
void time_warp(const std::vector<double> &x, const std::vector<double> &y, std::vector<double> &cost) {
  const size_t n = x.size(), m = y.size();
  for (size_t i = 1; i < n; i++)
    for (size_t j = 1; j < m; j++) {
      const double step = std::min(cost[(i - 1) * m + j - 1], std::min(cost[(i - 1) * m + j], cost[i * m + j - 1]));
      cost[i * m + j] = std::fabs(x[i] - y[j]) + step;
    }
}
