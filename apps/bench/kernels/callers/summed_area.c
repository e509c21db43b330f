#include "harness.h"

void summed_area(double *image, int rows, int cols, int pitch);

void run(void) {
  const int rows = 2100, cols = 2000, pitch = 2008;
  double *image = doubles(rows * pitch);
  while (again()) summed_area(image, rows, cols, pitch);
}
