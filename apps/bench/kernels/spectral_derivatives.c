/* The three reference derivatives of a field in every spectral element, by tensor-product contractions. */
#define NP 10

void spectral_derivatives(int nelem, const double d[NP][NP], const double u[][NP][NP][NP],
                          double ur[][NP][NP][NP], double us[][NP][NP][NP], double ut[][NP][NP][NP]) {
  int e, i, j, k, l;
  double r, s, t;

  for (e = 0; e < nelem; e++)
    for (k = 0; k < NP; k++)
      for (j = 0; j < NP; j++)
        for (i = 0; i < NP; i++) {
          r = s = t = 0.0;
          for (l = 0; l < NP; l++) {
            r += d[i][l] * u[e][k][j][l];
            s += d[j][l] * u[e][k][l][i];
            t += d[k][l] * u[e][l][j][i];
          }
          ur[e][k][j][i] = r;
          us[e][k][j][i] = s;
          ut[e][k][j][i] = t;
        }
}
