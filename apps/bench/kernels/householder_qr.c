/* The QR factorisation of a column-major matrix by Householder reflections, stored in place. */
#include <math.h>

#define A(i, j) a[(i) + (j) * lda]

void householder_qr(int m, int n, double *a, int lda, double *rdiag) {
  int i, j, k;
  double norm, s;

  for (k = 0; k < n; k++) {
    norm = 0.0;
    for (i = k; i < m; i++) norm += A(i, k) * A(i, k);
    norm = A(k, k) < 0.0 ? -sqrt(norm) : sqrt(norm);
    rdiag[k] = -norm;
    if (norm == 0.0) continue;
    for (i = k; i < m; i++) A(i, k) /= norm;
    A(k, k) += 1.0;
    for (j = k + 1; j < n; j++) {
      s = 0.0;
      for (i = k; i < m; i++) s += A(i, k) * A(i, j);
      s /= A(k, k);
      for (i = k; i < m; i++) A(i, j) -= s * A(i, k);
    }
  }
}
