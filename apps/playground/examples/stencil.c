void stencil(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      a[i][j] = 0.5 * a[i - 1][j + 1];
}
