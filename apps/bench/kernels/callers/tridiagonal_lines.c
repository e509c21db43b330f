#include "harness.h"

void tridiagonal_lines(int nz, int ncol, double lower[nz][ncol], double upper[nz][ncol], double x[nz][ncol]);

void run(void) {
  const int nz = 1400, ncol = 2100;
  void *lower = doubles(nz * ncol), *upper = doubles(nz * ncol), *x = doubles(nz * ncol);
  while (again()) tridiagonal_lines(nz, ncol, lower, upper, x);
}
