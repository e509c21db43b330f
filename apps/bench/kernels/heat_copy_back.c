#define IDX(i, j) ((i) * ny + (j))

/* Explicit diffusion. Each step is computed into next, and copied back. */
void heat_copy_back(int steps, int nx, int ny, double alpha, double *u, double *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < nx - 1; i++)
      for (int j = 1; j < ny - 1; j++)
        next[IDX(i, j)] = u[IDX(i, j)] + alpha * (u[IDX(i - 1, j)] + u[IDX(i + 1, j)] + u[IDX(i, j - 1)] +
                                                  u[IDX(i, j + 1)] - 4.0 * u[IDX(i, j)]);
    for (int i = 1; i < nx - 1; i++)
      for (int j = 1; j < ny - 1; j++)
        u[IDX(i, j)] = next[IDX(i, j)];
  }
}
