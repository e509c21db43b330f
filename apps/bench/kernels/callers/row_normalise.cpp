#include <vector>

#include "harness.h"

void row_normalise(std::vector<double> &table, const std::vector<double> &factor, std::size_t width);

void run(void) {
  std::vector<double> table(24 * 100), factor(24);
  for (auto *v : {&table, &factor}) fill_doubles(v->data(), v->size());
  while (again())
    for (int call = 0; call < 120000; call++) row_normalise(table, factor, 100);
}
