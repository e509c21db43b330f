#include <vector>

using Table = std::vector<std::vector<int>>;

Table walk_counts(const Table &first, const Table &second);
