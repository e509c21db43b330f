// Heat in a rod, by the explicit and by the implicit Euler method.
#include <stdio.h>

void explicit_step(int n, double r, const double *u, double *next) {
  for (int i = 1; i < n - 1; i++)
    next[i] = u[i] + r * (u[i - 1] - 2 * u[i] + u[i + 1]);
}

// One Gauss-Seidel sweep over (1 + 2r) x[i] - r (x[i - 1] + x[i + 1]) = u[i].
void implicit_sweep(int n, double r, const double *restrict u, double *restrict x) {
  for (int i = 1; i < n - 1; i++)
    x[i] = (u[i] + r * (x[i - 1] + x[i + 1])) / (1 + 2 * r);
}

// The same over every second point, from `first`: half of a red-black sweep.
void coloured_sweep(int n, int first, double r, const double *restrict u, double *restrict x) {
  for (int i = first; i < n - 1; i += 2)
    x[i] = (u[i] + r * (x[i - 1] + x[i + 1])) / (1 + 2 * r);
}

double total_heat(int n, const double *u) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += u[i];
  return sum;
}

int main(void) {
  enum { N = 4000 };
  static double u[N] = {[N / 2] = 1000}, v[N];
  explicit_step(N, 0.25, u, v);
  implicit_sweep(N, 2, v, u);
  coloured_sweep(N, 1, 2, v, u);
  coloured_sweep(N, 2, 2, v, u);
  printf("centre %.6f, right of it %.6f, total %.6f\n", u[N / 2], u[N / 2 + 9], total_heat(N, u));
  return 0;
}
