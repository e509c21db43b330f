/* Thomas's algorithm down each column, with the factors already computed. */
void tridiagonal_lines(int nz, int ncol, double lower[nz][ncol], double upper[nz][ncol], double x[nz][ncol]) {
  for (int c = 0; c < ncol; c++) {
    for (int z = 1; z < nz; z++)
      x[z][c] -= lower[z][c] * x[z - 1][c];
    for (int z = nz - 2; z >= 0; z--)
      x[z][c] -= upper[z][c] * x[z + 1][c];
  }
}
