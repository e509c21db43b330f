/* One step of a CP decomposition: a dense three-way tensor times the Khatri-Rao product of two factors. */
void khatri_rao_update(int ni, int nj, int nk, int rank, const double x[ni][nj][nk], const double b[nj][rank],
                       const double c[nk][rank], double a[ni][rank]) {
  for (int i = 0; i < ni; i++)
    for (int r = 0; r < rank; r++) {
      a[i][r] = 0.0;
      for (int j = 0; j < nj; j++)
        for (int k = 0; k < nk; k++)
          a[i][r] += x[i][j][k] * b[j][r] * c[k][r];
    }
}
