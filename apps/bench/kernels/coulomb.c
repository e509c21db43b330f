#include <math.h>

/* The field at each probe, with small arrays for vectors in space. */
void coulomb(int probes, int charges, const double (*at)[3], const double (*source)[3], const double *q,
             double (*field)[3]) {
  for (int i = 0; i < probes; i++) {
    double e[3] = {0.0, 0.0, 0.0};
    for (int j = 0; j < charges; j++) {
      double d[3], r2 = 1e-6;
      for (int c = 0; c < 3; c++) {
        d[c] = at[i][c] - source[j][c];
        r2 += d[c] * d[c];
      }
      const double scale = q[j] / (r2 * sqrt(r2));
      for (int c = 0; c < 3; c++) e[c] += scale * d[c];
    }
    for (int c = 0; c < 3; c++) field[i][c] = e[c];
  }
}
