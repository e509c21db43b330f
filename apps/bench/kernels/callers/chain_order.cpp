#include "harness.h"
#include "../chain_order.h"

void run(void) {
  const int n = 700;
  std::vector<int> dims(n + 1);
  fill_ints(dims.data(), n + 1, 200);
  for (int &d : dims) d += 2;
  std::vector<std::vector<long long>> cost(n, std::vector<long long>(n));
  std::vector<std::vector<int>> split(n, std::vector<int>(n));
  double *result = doubles(n * n);
  while (again()) {
    chain_order(dims, cost, split);
    for (int i = 0; i < n; i++)
      for (int j = i; j < n; j++) result[i * n + j] = 1024.0 * cost[i][j] + split[i][j];
  }
}
