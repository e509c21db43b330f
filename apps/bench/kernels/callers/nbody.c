#include "../nbody.h"
#include "harness.h"

void run(void) {
  const int n = 3500;
  void *bodies = doubles(4 * n), *acc = doubles(3 * n);
  while (again()) accelerations(n, bodies, acc, 1e-3);
}
