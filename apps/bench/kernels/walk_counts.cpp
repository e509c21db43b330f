// Counts the walks made of two legs, modulo a prime, from the counts for each leg.
#include "walk_counts.h"

constexpr long long MOD = 1000000007;

Table walk_counts(const Table &first, const Table &second) {
  int n = first.size(), m = second.size(), p = second[0].size();
  Table walks(n, std::vector<int>(p, 0));
  for (int i = 0; i < n; i++)
    for (int j = 0; j < p; j++)
      for (int k = 0; k < m; k++)
        walks[i][j] = (walks[i][j] + (long long)first[i][k] * second[k][j]) % MOD;
  return walks;
}
