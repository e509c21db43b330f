#include "harness.h"

void gram_schmidt(unsigned rows, unsigned columns, float *a);

void run(void) {
  const unsigned rows = 500, columns = 390;
  float *a = floats(rows * columns);
  while (again()) gram_schmidt(rows, columns, a);
}
