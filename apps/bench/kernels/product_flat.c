/* C = A * B, row-major with leading dimensions. */
void product_flat(int m, int n, int p, const double *A, int lda, const double *B, int ldb, double *C, int ldc) {
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++) {
      double sum = 0.0;
      for (int k = 0; k < p; k++)
        sum += A[i * lda + k] * B[k * ldb + j];
      C[i * ldc + j] = sum;
    }
  }
}
