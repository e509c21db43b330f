/* V-cycles for Poisson's equation on a square. The same loops run on grids from millions of points down to nine.
   tiny: 3 60000
   large: 10 8 */
#include <stdio.h>
#include <stdlib.h>

static double *grid(int n) { return calloc((size_t)n * n, sizeof(double)); }

static void smooth(int n, double *u, const double *f, double *scratch) {
  int i, j;
  for (i = 1; i < n - 1; i++)
    for (j = 1; j < n - 1; j++)
      scratch[i * n + j] = 0.2 * u[i * n + j] +
                           0.2 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1] + f[i * n + j]);
  for (i = 1; i < n - 1; i++)
    for (j = 1; j < n - 1; j++) u[i * n + j] = scratch[i * n + j];
}

static void residual(int n, const double *u, const double *f, double *r) {
  int i, j;
  for (i = 1; i < n - 1; i++)
    for (j = 1; j < n - 1; j++)
      r[i * n + j] = f[i * n + j] - 4 * u[i * n + j] + u[(i - 1) * n + j] + u[(i + 1) * n + j] + u[i * n + j - 1] + u[i * n + j + 1];
}

static void cycle(int level, double **u, double **f, double **r) {
  int n = (1 << level) + 1, m = n / 2 + 1, i, j;
  double *fine = u[level], *coarse = u[level - 1], *rest = r[level], *right = f[level - 1];
  smooth(n, fine, f[level], rest);
  if (level == 1) return;
  residual(n, fine, f[level], rest);
  for (i = 1; i < m - 1; i++)
    for (j = 1; j < m - 1; j++) {
      const double *at = rest + 2 * i * n + 2 * j;
      right[i * m + j] = 2 * at[0] + 0.5 * (at[-1] + at[1] + at[-n] + at[n]);
      coarse[i * m + j] = 0;
    }
  cycle(level - 1, u, f, r);
  for (i = 1; i < n - 1; i++)
    for (j = 1; j < n - 1; j++)
      fine[i * n + j] += 0.5 * (coarse[i / 2 * m + j / 2] + coarse[(i + 1) / 2 * m + (j + 1) / 2]);
  smooth(n, fine, f[level], rest);
}

int main(int argc, char **argv) {
  double *u[16], *f[16], *r[16], sum = 0;
  int top = argc > 2 ? atoi(argv[1]) : 0, n = (1 << top) + 1, level, k;
  if (top < 2 || top > 13) return 2;
  for (level = 0; level <= top; level++) {
    u[level] = grid((1 << level) + 1);
    f[level] = grid((1 << level) + 1);
    r[level] = grid((1 << level) + 1);
  }
  for (k = 0; k < n * n; k++) f[top][k] = (k % 7 - 2) * 1e-3;
  for (k = atoi(argv[2]); k > 0; k--) cycle(top, u, f, r);
  for (k = 0; k < n * n; k++) sum += u[top][k];
  printf("%.6g\n", sum);
  return 0;
}
