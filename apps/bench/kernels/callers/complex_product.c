#include "../complex_product.h"
#include "harness.h"

void run(void) {
  const unsigned n = 350;
  void *a = doubles(2 * n * n), *b = doubles(2 * n * n), *c = doubles(2 * n * n);
  while (again()) zmul(n, a, b, c);
}
