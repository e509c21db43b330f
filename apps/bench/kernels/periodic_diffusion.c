/* Diffusion on a torus. The two grids change places after each step. */
void periodic_diffusion(int steps, int ny, int nx, double rate, double *u, double *v) {
  for (int t = 0; t < steps; t++) {
    for (int y = 0; y < ny; y++)
      for (int x = 0; x < nx; x++) {
        int up = (y + ny - 1) % ny, down = (y + 1) % ny;
        int left = (x + nx - 1) % nx, right = (x + 1) % nx;
        v[y * nx + x] = u[y * nx + x] + rate * (u[up * nx + x] + u[down * nx + x] + u[y * nx + left] +
                                                u[y * nx + right] - 4 * u[y * nx + x]);
      }
    double *old = u;
    u = v;
    v = old;
  }
}
