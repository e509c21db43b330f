// Conjugate gradients on a 7-point operator, with the matrix kept as a table of rows.
// tiny: 3 20000
// large: 64 1
#include <cmath>
#include <cstdio>
#include <cstdlib>

struct Matrix {
  int rows;
  int *lengths;
  double **values;
  int **columns;
};

static Matrix *laplacian(int side) {
  Matrix *m = new Matrix;
  m->rows = side * side * side;
  m->lengths = new int[m->rows];
  m->values = new double *[m->rows];
  m->columns = new int *[m->rows];
  double *value = new double[7 * m->rows];
  int *column = new int[7 * m->rows];
  const int offsets[7] = {-side * side, -side, -1, 0, 1, side, side * side};
  for (int row = 0; row < m->rows; row++) {
    m->values[row] = value;
    m->columns[row] = column;
    for (int k = 0; k < 7; k++) {
      int other = row + offsets[k];
      if (other < 0 || other >= m->rows) continue;
      *value++ = k == 3 ? 6.5 : -1;
      *column++ = other;
    }
    m->lengths[row] = column - m->columns[row];
  }
  return m;
}

__attribute__((noinline)) void multiply(const Matrix *m, const double *x, double *y) {
  const int rows = m->rows;
  for (int row = 0; row < rows; row++) {
    const double *values = m->values[row];
    const int *columns = m->columns[row];
    double sum = 0;
    for (int k = 0; k < m->lengths[row]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

__attribute__((noinline)) void combine(int n, double a, const double *x, double b, const double *y, double *out) {
  for (int i = 0; i < n; i++) out[i] = a * x[i] + b * y[i];
}

__attribute__((noinline)) double dot(int n, const double *x, const double *y) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += x[i] * y[i];
  return sum;
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  const Matrix *m = laplacian(atoi(argv[1]));
  const int n = m->rows, steps = n < 100 ? 12 : 60;
  double *x = new double[n], *r = new double[n], *p = new double[n], *q = new double[n], total = 0;
  for (int solve = atoi(argv[2]); solve > 0; solve--) {
    for (int i = 0; i < n; i++) {
      x[i] = 0;
      r[i] = p[i] = 1 + (i + solve) % 5;
    }
    double residual = dot(n, r, r);
    for (int step = 0; step < steps && residual > 1e-20; step++) {
      multiply(m, p, q);
      const double alpha = residual / dot(n, p, q), previous = residual;
      combine(n, 1, x, alpha, p, x);
      combine(n, 1, r, -alpha, q, r);
      residual = dot(n, r, r);
      combine(n, 1, r, residual / previous, p, p);
    }
    total += std::sqrt(dot(n, x, x));
  }
  printf("%.6g\n", total);
}
