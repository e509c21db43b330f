#include <math.h>
#include <stddef.h>

/* Euclidean distance from every query to every point. */
void distances(size_t queries, size_t points, size_t dim, const float *query, const float *point, float *out) {
  for (size_t i = 0; i < queries; i++) {
    const float *q = query + i * dim;
    for (size_t j = 0; j < points; j++) {
      const float *p = point + j * dim;
      float total = 0.0f;
      for (size_t d = 0; d < dim; d++) {
        float diff = q[d] - p[d];
        total += diff * diff;
      }
      out[i * points + j] = sqrtf(total);
    }
  }
}
