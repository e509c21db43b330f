#include <string>
#include <vector>

int rna_pairs(const std::string &rna, std::vector<int> &best);
