#include "harness.h"

int knapsack(int items, int capacity, const int *weight, const int *value, int best[][capacity + 1]);

void run(void) {
  const int items = 500, capacity = 30000;
  int *weight = ints(items, 400), *value = ints(items, 1000);
  void *best = ints((items + 1) * (capacity + 1), 1);
  while (again()) knapsack(items, capacity, weight, value, best);
}
