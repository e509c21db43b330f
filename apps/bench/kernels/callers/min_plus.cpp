#include <vector>

#include "harness.h"

void min_plus(std::vector<float> &route, const std::vector<float> &hop, int n);

void run(void) {
  const int n = 430;
  std::vector<float> route(n * n), hop(n * n);
  for (auto *v : {&route, &hop}) fill_floats(v->data(), v->size());
  while (again()) min_plus(route, hop, n);
}
