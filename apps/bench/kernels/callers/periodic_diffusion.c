#include "harness.h"

void periodic_diffusion(int steps, int ny, int nx, double rate, double *u, double *v);

void run(void) {
  const int ny = 600, nx = 700;
  double *u = doubles(ny * nx), *v = doubles(ny * nx);
  while (again()) periodic_diffusion(30, ny, nx, 0.1, u, v);
}
