// C = beta C + A B. The scaling of each row keeps the nest from being perfect.
void gemm(int n, float beta, float C[restrict n][n], const float A[restrict n][n], const float B[restrict n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      C[i][j] *= beta;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        C[i][j] += A[i][k] * B[k][j];
  }
}
