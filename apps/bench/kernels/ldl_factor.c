/* Factors a symmetric matrix as L D L^T, with L stored below the diagonal; fails on a zero pivot. */
#include "ldl_factor.h"

#define ELEM(m, i, j) ((m)->data[(i) * (m)->stride + (j)])

int ldl_factor(sym_matrix *m, double *d) {
  for (long j = 0; j < m->n; j++) {
    d[j] = ELEM(m, j, j);
    for (long k = 0; k < j; k++) d[j] -= ELEM(m, j, k) * ELEM(m, j, k) * d[k];
    if (d[j] == 0.0) return -1;
    for (long i = j + 1; i < m->n; i++) {
      double s = ELEM(m, i, j);
      for (long k = 0; k < j; k++) s -= ELEM(m, i, k) * ELEM(m, j, k) * d[k];
      ELEM(m, i, j) = s / d[j];
    }
  }
  return 0;
}
