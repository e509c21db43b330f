#include "harness.h"

void matvec_transposed(size_t rows, size_t cols, const double *A, const double *x, double *y);

void run(void) {
  const size_t rows = 1500, cols = 1300;
  double *a = doubles(rows * cols), *x = doubles(rows), *y = doubles(cols);
  while (again())
    for (int round = 0; round < 12; round++) matvec_transposed(rows, cols, a, x, y);
}
