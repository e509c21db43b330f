/* Called often, on vectors too short for threads: best left alone. */
void short_axpy(int n, double a, const double *x, double *y) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}
