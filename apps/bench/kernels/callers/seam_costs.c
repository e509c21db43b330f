#include "harness.h"

void seam_costs(const unsigned char *energy, int width, int height, int *cost, signed char *step);

void run(void) {
  const int width = 6000, height = 4000;
  unsigned char *energy = bytes(width * height, 256);
  int *cost = ints(width * height, 1);
  signed char *step = (signed char *)bytes(width * height, 1);
  while (again()) seam_costs(energy, width, height, cost, step);
}
