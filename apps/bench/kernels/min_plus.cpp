#include <algorithm>
#include <limits>
#include <vector>

// Shortest routes with exactly one stop.
void min_plus(std::vector<float> &route, const std::vector<float> &hop, int n) {
  for (int i = 0; i != n; ++i)
    for (int j = 0; j != n; ++j) {
      float best = std::numeric_limits<float>::infinity();
      for (int k = 0; k != n; ++k) best = std::min(best, hop[n * i + k] + hop[n * k + j]);
      route[n * i + j] = best;
    }
}
