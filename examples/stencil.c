// Gauss-Seidel sweeps: each point is averaged in place, so it sees its left neighbour's new value.
void sweep(int steps, int n, double *a) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      a[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
}
