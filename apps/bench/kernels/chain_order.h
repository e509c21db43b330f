#include <vector>

long long chain_order(const std::vector<int> &dims, std::vector<std::vector<long long>> &cost,
                      std::vector<std::vector<int>> &split);
