#include "harness.h"

void coulomb(int probes, int charges, const double (*at)[3], const double (*source)[3], const double *q,
             double (*field)[3]);

void run(void) {
  const int probes = 3300, charges = 3000;
  void *at = doubles(3 * probes), *source = doubles(3 * charges), *field = doubles(3 * probes);
  double *q = doubles(charges);
  while (again()) coulomb(probes, charges, at, source, q, field);
}
