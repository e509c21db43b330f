#include <string.h>

/* Clears each row of the result just before it is summed, and skips the zeros of the left operand. */
void product_cleared(size_t m, size_t n, size_t k, const double *a, const double *b, double *c) {
  for (size_t i = 0; i < m; i++) {
    memset(c + i * n, 0, n * sizeof *c);
    for (size_t p = 0; p < k; p++) {
      const double scale = a[i * k + p];
      if (scale == 0.0) continue;
      for (size_t j = 0; j < n; j++) c[i * n + j] += scale * b[p * n + j];
    }
  }
}
