#include <stddef.h>

/* y = transpose(A) x */
void matvec_transposed(size_t rows, size_t cols, const double *A, const double *x, double *y) {
  for (size_t j = 0; j < cols; j++) {
    y[j] = 0;
    for (size_t i = 0; i < rows; i++) y[j] += A[i * cols + j] * x[i];
  }
}
