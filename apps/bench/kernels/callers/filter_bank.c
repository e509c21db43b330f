#include "harness.h"

void filter_bank(const double *signal, int length, const double *taps, int filters, int width, double *out);

void run(void) {
  const int length = 30000, filters = 24, width = 90;
  double *signal = doubles(length), *taps = doubles(filters * width), *out = doubles(filters * length);
  while (again()) filter_bank(signal, length, taps, filters, width, out);
}
