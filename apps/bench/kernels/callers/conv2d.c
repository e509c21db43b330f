#include "harness.h"

void conv2d(const float *image, float *result, int width, int height, const float *filter, int radius);

void run(void) {
  const int width = 1280, height = 960;
  float *image = floats(width * height), *result = floats(width * height), *filter = floats(49);
  while (again()) conv2d(image, result, width, height, filter, 3);
}
