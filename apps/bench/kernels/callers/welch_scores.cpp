#include "harness.h"
#include "../welch_scores.h"

void run(void) {
  const int genes = 3000, samples = 96, count = 200;
  const double *values = doubles(genes * samples);
  const int *labels = ints(count * samples, 2);
  std::vector<std::vector<double>> expression;
  std::vector<std::vector<int>> shuffles;
  for (int g = 0; g < genes; g++) expression.emplace_back(values + g * samples, values + (g + 1) * samples);
  for (int p = 0; p < count; p++) shuffles.emplace_back(labels + p * samples, labels + (p + 1) * samples);
  std::vector<double> scores(count * genes);
  fill_doubles(scores.data(), scores.size());
  while (again()) welch_scores(expression, shuffles, scores);
}
