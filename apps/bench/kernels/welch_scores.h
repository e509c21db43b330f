#include <vector>

void welch_scores(const std::vector<std::vector<double>> &expression,
                  const std::vector<std::vector<int>> &shuffles, std::vector<double> &scores);
