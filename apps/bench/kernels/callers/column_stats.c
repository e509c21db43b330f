#include "harness.h"

void column_stats(int rows, int cols, const double *table, double *mean, double *deviation);

void run(void) {
  const int rows = 5000, cols = 1200;
  double *table = doubles(rows * cols), *mean = doubles(cols), *deviation = doubles(cols);
  while (again()) column_stats(rows, cols, table, mean, deviation);
}
