#include "harness.h"

void running_filter(int blocks, int length, float decay, float *signal);

void run(void) {
  float *signal = floats(2000 * 1024);
  while (again())
    for (int pass = 0; pass < 10; pass++) running_filter(2000, 1024, 0.25f, signal);
}
