#include "harness.h"

void sgemm_nt(int M, int N, int K, float alpha, float *A, int lda, float *B, int ldb, float *C, int ldc);

void run(void) {
  const int m = 350, n = 450, k = 500;
  float *a = floats(m * k), *b = floats(n * k), *c = floats(m * n);
  while (again()) sgemm_nt(m, n, k, 0.5f, a, k, b, k, c, n);
}
