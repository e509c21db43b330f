#include "harness.h"

long rank_counts(int n, const float *cost, const float *time, int *rank);

void run(void) {
  const int n = 3500;
  float *cost = floats(n), *time = floats(n);
  int *rank = ints(n, 1);
  while (again()) rank_counts(n, cost, time, rank);
}
