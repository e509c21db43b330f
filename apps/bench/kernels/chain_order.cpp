// The cheapest way to bracket a chain of matrix products, with the best split of each subchain.
#include "chain_order.h"

#include <climits>

long long chain_order(const std::vector<int> &dims, std::vector<std::vector<long long>> &cost,
                      std::vector<std::vector<int>> &split) {
  const int n = static_cast<int>(dims.size()) - 1;
  for (int i = 0; i < n; i++) cost[i][i] = 0;
  for (int len = 2; len <= n; len++) {
    for (int i = 0; i + len <= n; i++) {
      int j = i + len - 1;
      cost[i][j] = LLONG_MAX;
      for (int k = i; k < j; k++) {
        long long c = cost[i][k] + cost[k + 1][j] + 1LL * dims[i] * dims[k + 1] * dims[j + 1];
        if (c < cost[i][j]) {
          cost[i][j] = c;
          split[i][j] = k;
        }
      }
    }
  }
  return cost[0][n - 1];
}
