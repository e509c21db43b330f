#include "harness.h"
#include "../pivoted_solve.h"

void run(void) {
  const std::size_t n = 1000;
  Square a(n);
  std::vector<double> b(n);
  fill_doubles(a[0], n * n);
  fill_doubles(b.data(), n);
  while (again()) pivoted_solve(a, b);
}
