#include "harness.h"

void polygon_moments(const double *x, const double *y, int corners, double *moments);

void run(void) {
  const int cells = 60000, passes = 60;
  double *x = doubles(8 * cells), *y = doubles(8 * cells), *moments = doubles(3 * cells);
  int *extra = ints(cells, 5);
  while (again())
    for (int pass = 0; pass < passes; pass++)
      for (int c = 0; c < cells; c++) polygon_moments(x + 8 * c, y + 8 * c, 4 + extra[c], moments + 3 * c);
}
