/* Steps the linear shallow-water equations on a staggered grid over an uneven sea bed. */
#include "tide_basin.h"

#define GRAVITY 9.81

void tide_basin(Basin *b, int steps) {
  const int nx = b->nx, ny = b->ny;
  const double r = b->dt / b->dx;
  for (int n = 0; n < steps; n++) {
    for (int j = 1; j < ny - 1; j++) {
      for (int i = 1; i < nx - 1; i++) {
        int c = j * nx + i;
        b->u[c] = (1 - b->drag) * b->u[c] - GRAVITY * r * (b->eta[c + 1] - b->eta[c]);
        b->v[c] = (1 - b->drag) * b->v[c] - GRAVITY * r * (b->eta[c + nx] - b->eta[c]);
      }
    }
    for (int j = 1; j < ny - 1; j++) {
      for (int i = 1; i < nx - 1; i++) {
        int c = j * nx + i;
        double flux_x = b->depth[c] * b->u[c] - b->depth[c - 1] * b->u[c - 1];
        double flux_y = b->depth[c] * b->v[c] - b->depth[c - nx] * b->v[c - nx];
        b->eta[c] -= r * (flux_x + flux_y);
      }
    }
  }
}
