#include "harness.h"

void gauss_jordan(double **g, double **inv, int n);

void run(void) {
  enum { n = 560 };
  double *g_data = doubles(n * n), *inv_data = doubles(n * n), *g[n], *inv[n];
  for (int i = 0; i < n; i++) {
    g[i] = g_data + i * n;
    inv[i] = inv_data + i * n;
    g[i][i] += n;
  }
  while (again()) gauss_jordan(g, inv, n);
}
