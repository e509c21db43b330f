void column_sums(int n, double *restrict sum,
                 const double a[n][n]) {
  for (int j = 0; j < n; j++) {
    sum[j] = 0;
    for (int i = 0; i < n; i++)
      sum[j] += a[i][j];
  }
}
