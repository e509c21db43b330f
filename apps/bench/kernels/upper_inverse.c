/* The inverse of an upper-triangular matrix, one column at a time by back substitution. */
void upper_inverse(int n, const double r[n][n], double inv[n][n]) {
  for (int j = 0; j < n; j++) {
    inv[j][j] = 1.0 / r[j][j];
    for (int i = j - 1; i >= 0; i--) {
      double sum = 0.0;
      for (int k = i + 1; k <= j; k++) sum += r[i][k] * inv[k][j];
      inv[i][j] = -sum / r[i][i];
    }
    for (int i = j + 1; i < n; i++) inv[i][j] = 0.0;
  }
}
