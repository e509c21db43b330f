#include "harness.h"

void bray_curtis(const double *abundance, size_t samples, size_t species, double *dist);

void run(void) {
  const size_t samples = 450, species = 617;
  double *abundance = doubles(samples * species), *dist = doubles(samples * samples);
  while (again()) bray_curtis(abundance, samples, species, dist);
}
