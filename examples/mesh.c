// Loops whose subscripts come from memory.

void assign(int n, const int *restrict ids, const double *restrict v, double *restrict field) {
  for (int i = 0; i < n; i++)
    field[ids[i]] = v[i];
}

void deposit(int n, const int *restrict ids, const double *restrict v, double *restrict field) {
  for (int i = 0; i < n; i++)
    field[ids[i]] += v[i];
}

void scale_rows(int n, const int *restrict start, const double *restrict by, double *restrict value) {
  for (int r = 0; r < n; r++)
    for (int e = start[r]; e < start[r + 1]; e++)
      value[e] *= by[r];
}

// loopscope: assume rows(g)
void clear(double **g, int ny, int nx) {
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++)
      g[y][x] = 0;
}
