#include "harness.h"

void kmeans_assign(int n, int k, int dim, const double *samples, const double *centroids, int *labels);

void run(void) {
  const int n = 30000, k = 60, dim = 40;
  double *samples = doubles(n * dim), *centroids = doubles(k * dim);
  int *labels = ints(n, 1);
  while (again()) kmeans_assign(n, k, dim, samples, centroids, labels);
}
