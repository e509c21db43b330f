// c = beta * c + transpose(a) * b
void product_tn(int m, int n, int p, double beta, double a[p][m], double b[p][n], double c[m][n]) {
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] *= beta;
      for (int k = 0; k < p; k++) c[i][j] += a[k][i] * b[k][j];
    }
}
