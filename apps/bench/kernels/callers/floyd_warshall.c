#include "harness.h"

void floyd_warshall(int n, int *dist);

void run(void) {
  const int n = 430;
  int *dist = ints(n * n, 1000);
  while (again()) floyd_warshall(n, dist);
}
