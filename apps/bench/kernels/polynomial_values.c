/* Evaluates one polynomial at many points, by Horner's rule. */
void polynomial_values(const double *coef, int degree, const double *xs, double *ys, long count) {
  for (long p = 0; p < count; ++p) {
    double y = coef[degree];
    for (int d = degree - 1; d >= 0; --d) y = y * xs[p] + coef[d];
    ys[p] = y;
  }
}
