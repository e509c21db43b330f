#include "harness.h"
#include "../walk_counts.h"

#include <algorithm>

static Table table_of(int rows, int cols) {
  const int *values = ints(rows * cols, 1000000);
  Table table;
  for (int i = 0; i < rows; i++) table.emplace_back(values + i * cols, values + (i + 1) * cols);
  return table;
}

void run(void) {
  const int n = 240;
  Table first = table_of(n, n), second = table_of(n, n);
  int *result = ints(n * n, 1);
  while (again()) {
    Table walks = walk_counts(first, second);
    for (int i = 0; i < n; i++) std::copy(walks[i].begin(), walks[i].end(), result + i * n);
  }
}
