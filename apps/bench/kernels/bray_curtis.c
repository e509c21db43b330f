/* The symmetric matrix of Bray-Curtis dissimilarities between samples, from their species abundances. */
#include <math.h>
#include <stddef.h>

void bray_curtis(const double *abundance, size_t samples, size_t species, double *dist) {
  for (size_t i = 0; i < samples; i++) {
    const double *a = &abundance[i * species];
    dist[i * samples + i] = 0.0;
    for (size_t j = i + 1; j < samples; j++) {
      const double *b = &abundance[j * species];
      double differ = 0.0, total = 0.0;
      for (size_t s = 0; s < species; s++) {
        differ += fabs(a[s] - b[s]);
        total += a[s] + b[s];
      }
      dist[i * samples + j] = dist[j * samples + i] = total > 0.0 ? differ / total : 0.0;
    }
  }
}
