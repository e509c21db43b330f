#include "harness.h"
#include "../rna_pairs.h"

void run(void) {
  const int n = 650;
  const int *bases = ints(n, 4);
  std::string rna;
  for (int i = 0; i < n; i++) rna += "ACGU"[bases[i]];
  std::vector<int> best(n * n);
  fill_ints(best.data(), best.size(), 1);
  while (again()) rna_pairs(rna, best);
}
