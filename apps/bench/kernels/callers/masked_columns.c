#include "harness.h"

void masked_columns(int times, int sensors, const float *reading, const float *threshold, int *count,
                    float *total);

void run(void) {
  const int times = 4000, sensors = 1500;
  float *reading = floats(times * sensors), *threshold = floats(sensors), *total = floats(sensors);
  int *count = ints(sensors, 1);
  while (again()) masked_columns(times, sensors, reading, threshold, count, total);
}
