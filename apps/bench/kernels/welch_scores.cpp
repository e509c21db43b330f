// Welch's t statistic for each gene under each shuffle of the samples' labels, for a permutation test.
#include "welch_scores.h"

#include <cmath>

void welch_scores(const std::vector<std::vector<double>> &expression,
                  const std::vector<std::vector<int>> &shuffles, std::vector<double> &scores) {
  const size_t genes = expression.size(), samples = expression[0].size();
  for (size_t p = 0; p < shuffles.size(); p++) {
    const auto &treated = shuffles[p];
    for (size_t g = 0; g < genes; g++) {
      double sum1 = 0, sq1 = 0, sum0 = 0, sq0 = 0;
      int n1 = 0, n0 = 0;
      for (size_t s = 0; s < samples; s++) {
        double x = expression[g][s];
        if (treated[s]) {
          sum1 += x;
          sq1 += x * x;
          n1++;
        } else {
          sum0 += x;
          sq0 += x * x;
          n0++;
        }
      }
      double var1 = (sq1 - sum1 * sum1 / n1) / (n1 - 1), var0 = (sq0 - sum0 * sum0 / n0) / (n0 - 1);
      scores[p * genes + g] = (sum1 / n1 - sum0 / n0) / std::sqrt(var1 / n1 + var0 / n0);
    }
  }
}
