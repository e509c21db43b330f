#include "harness.h"

void selected_scores(size_t count, const int *chosen, size_t items, size_t factors, const float *users,
                     const float *catalogue, float *scores);

void run(void) {
  const size_t count = 400, items = 1500, factors = 100;
  int *chosen = ints(count, 5000);
  float *users = floats(5000 * factors), *catalogue = floats(items * factors), *scores = floats(count * items);
  while (again()) selected_scores(count, chosen, items, factors, users, catalogue, scores);
}
