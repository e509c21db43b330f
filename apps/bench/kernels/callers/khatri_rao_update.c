#include "harness.h"

void khatri_rao_update(int ni, int nj, int nk, int rank, const double x[ni][nj][nk], const double b[nj][rank],
                       const double c[nk][rank], double a[ni][rank]);

void run(void) {
  const int ni = 120, nj = 96, nk = 150, rank = 24;
  void *x = doubles(ni * nj * nk), *b = doubles(nj * rank), *c = doubles(nk * rank), *a = doubles(ni * rank);
  while (again()) khatri_rao_update(ni, nj, nk, rank, x, b, c, a);
}
