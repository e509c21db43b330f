#include "harness.h"

void householder_qr(int m, int n, double *a, int lda, double *rdiag);

void run(void) {
  const int m = 900, n = 320, lda = 904;
  double *a = doubles(lda * n), *rdiag = doubles(n);
  while (again()) householder_qr(m, n, a, lda, rdiag);
}
