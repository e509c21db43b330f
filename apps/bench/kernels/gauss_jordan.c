/* Inverts a diagonally dominant conductance matrix by Gauss-Jordan elimination, through row pointers. */
void gauss_jordan(double **g, double **inv, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) inv[i][j] = i == j ? 1.0 : 0.0;

  for (int col = 0; col < n; col++) {
    double pivot = g[col][col];
    for (int j = 0; j < n; j++) {
      g[col][j] /= pivot;
      inv[col][j] /= pivot;
    }
    for (int row = 0; row < n; row++) {
      if (row == col) continue;
      double factor = g[row][col];
      for (int j = 0; j < n; j++) {
        g[row][j] -= factor * g[col][j];
        inv[row][j] -= factor * inv[col][j];
      }
    }
  }
}
