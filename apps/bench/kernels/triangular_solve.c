/* Solves L X = B for a lower triangular L and many right-hand sides. X overwrites B. */
void triangular_solve(int n, int nrhs, const double *L, double *B) {
  for (int r = 0; r < nrhs; r++) {
    for (int i = 0; i < n; i++) {
      double x = B[i * nrhs + r];
      for (int k = 0; k < i; k++) x -= L[i * n + k] * B[k * nrhs + r];
      B[i * nrhs + r] = x / L[i * n + i];
    }
  }
}
