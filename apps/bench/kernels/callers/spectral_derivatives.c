#include "harness.h"

#define NP 10

void spectral_derivatives(int nelem, const double d[NP][NP], const double u[][NP][NP][NP],
                          double ur[][NP][NP][NP], double us[][NP][NP][NP], double ut[][NP][NP][NP]);

void run(void) {
  const int nelem = 5600, count = nelem * 1000;
  void *d = doubles(100), *u = doubles(count);
  void *ur = doubles(count), *us = doubles(count), *ut = doubles(count);
  while (again()) spectral_derivatives(nelem, d, u, ur, us, ut);
}
