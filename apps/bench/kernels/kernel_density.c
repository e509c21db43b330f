#include <stddef.h>

static inline double squared_distance(const double *u, const double *v, size_t dim) {
  double total = 0.0;
  for (size_t d = 0; d < dim; ++d) {
    const double gap = u[d] - v[d];
    total += gap * gap;
  }
  return total;
}

/* The density at each query, with a kernel that ends at the bandwidth. */
void kernel_density(const double *queries, size_t nq, const double *samples, size_t ns, size_t dim, double bandwidth,
                    double *density) {
  for (size_t q = 0; q < nq; ++q) {
    density[q] = 0;
    for (size_t s = 0; s < ns; ++s) {
      const double r = squared_distance(queries + q * dim, samples + s * dim, dim) / bandwidth;
      if (r < 1) density[q] += 1 - r;
    }
  }
}
