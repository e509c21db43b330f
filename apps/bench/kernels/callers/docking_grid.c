#include "harness.h"

void docking_grid(long npoints, const double (*point)[3], long natoms, const double (*atom)[3],
                  const double *c6, const double *c12, double cutoff, double *energy);

void run(void) {
  const long npoints = 8000, natoms = 2350;
  double *point = doubles(3 * npoints), *atom = doubles(3 * natoms);
  double *c6 = doubles(natoms), *c12 = doubles(natoms), *energy = doubles(npoints);
  for (long i = 0; i < 3 * npoints; i++) point[i] *= 30;
  for (long i = 0; i < 3 * natoms; i++) atom[i] *= 30;
  while (again()) docking_grid(npoints, (void *)point, natoms, (void *)atom, c6, c12, 12.0, energy);
}
