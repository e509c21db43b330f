#include <float.h>

/* Labels each sample with its nearest centroid. */
void kmeans_assign(int n, int k, int dim, const double *samples, const double *centroids, int *labels) {
  for (int i = 0; i < n; i++) {
    double best = DBL_MAX;
    int label = 0;
    for (int c = 0; c < k; c++) {
      double dist = 0;
      for (int d = 0; d < dim; d++) {
        double delta = samples[i * dim + d] - centroids[c * dim + d];
        dist += delta * delta;
      }
      if (dist < best) {
        best = dist;
        label = c;
      }
    }
    labels[i] = label;
  }
}
