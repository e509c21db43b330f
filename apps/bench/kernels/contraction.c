/* r[a][b][i] = sum over c, d of t[a][c][d] * v[d][b][c][i] */
void contraction(int n, int m, double t[n][m][m], double v[m][n][m][n], double r[n][n][n]) {
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int i = 0; i < n; i++) {
        double s = 0;
        for (int c = 0; c < m; c++)
          for (int d = 0; d < m; d++)
            s += t[a][c][d] * v[d][b][c][i];
        r[a][b][i] = s;
      }
}
