// The largest number of nested base pairs in an RNA strand, with hairpin loops of at least three bases.
#include "rna_pairs.h"

#include <algorithm>

static bool can_pair(char a, char b) {
  return (a == 'A' && b == 'U') || (a == 'U' && b == 'A') || (a == 'G' && b == 'C') || (a == 'C' && b == 'G');
}

int rna_pairs(const std::string &rna, std::vector<int> &best) {
  const int n = rna.size();
  std::fill(best.begin(), best.end(), 0);
  for (int i = n - 1; i >= 0; --i) {
    for (int j = i + 4; j < n; ++j) {
      int score = best[(i + 1) * n + j - 1] + (can_pair(rna[i], rna[j]) ? 1 : 0);
      for (int k = i; k < j; ++k) score = std::max(score, best[i * n + k] + best[(k + 1) * n + j]);
      best[i * n + j] = score;
    }
  }
  return best[n - 1];
}
