#include "relaxation.h"

/* Successive over-relaxation, in place. */
void relax(Grid *g, double omega, int iterations) {
  const int nx = g->nx, ny = g->ny;
  for (int it = 0; it < iterations; ++it) {
    for (int j = 1; j < ny - 1; ++j) {
      double *row = g->phi + j * nx;
      for (int i = 1; i < nx - 1; ++i) {
        double around = row[i - 1] + row[i + 1] + row[i - nx] + row[i + nx];
        row[i] = (1 - omega) * row[i] + omega * 0.25 * (around - g->rhs[j * nx + i]);
      }
    }
  }
}
