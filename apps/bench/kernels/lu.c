/* Gaussian elimination without pivoting. The multipliers stay below the diagonal. */
void lu(int n, double a[n][n]) {
  for (int k = 0; k < n - 1; k++) {
    for (int i = k + 1; i < n; i++) {
      double factor = a[i][k] / a[k][k];
      a[i][k] = factor;
      for (int j = k + 1; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
  }
}
