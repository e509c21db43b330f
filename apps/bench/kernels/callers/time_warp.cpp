#include <vector>

#include "harness.h"

void time_warp(const std::vector<double> &x, const std::vector<double> &y, std::vector<double> &cost);

void run(void) {
  std::vector<double> x(2900), y(2700), cost(2900 * 2700);
  for (auto *v : {&x, &y, &cost}) fill_doubles(v->data(), v->size());
  while (again())
    for (int pair = 0; pair < 3; pair++) time_warp(x, y, cost);
}
