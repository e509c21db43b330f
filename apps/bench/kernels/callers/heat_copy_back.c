#include "harness.h"

void heat_copy_back(int steps, int nx, int ny, double alpha, double *u, double *next);

void run(void) {
  const int nx = 1600, ny = 1500;
  double *u = doubles(nx * ny), *next = doubles(nx * ny);
  while (again()) heat_copy_back(24, nx, ny, 0.2, u, next);
}
