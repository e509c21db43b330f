/* In-place Gauss-Seidel sweeps for the pressure of a smoke simulation, on a grid with a one-cell border. */
#define IX(i, j) ((i) + (n + 2) * (j))

void smoke_pressure(int n, int sweeps, float *p, const float *divergence) {
  for (int k = 0; k < sweeps; k++) {
    for (int j = 1; j <= n; j++) {
      for (int i = 1; i <= n; i++) {
        float around = p[IX(i - 1, j)] + p[IX(i + 1, j)] + p[IX(i, j - 1)] + p[IX(i, j + 1)];
        p[IX(i, j)] = (divergence[IX(i, j)] + around) / 4;
      }
    }
  }
}
