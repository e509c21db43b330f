#include <vector>

using Rows = std::vector<std::vector<float>>;

void cosine_table(const Rows &queries, const Rows &documents, Rows &similarity);
