#include "harness.h"

void corner_response(const float *img, float *gx, float *gy, float *response, long width, long height,
                     long stride, int radius, float kappa);

void run(void) {
  const long width = 1600, height = 1200, stride = 1664, count = stride * height;
  float *img = floats(count), *gx = floats(count), *gy = floats(count), *response = floats(count);
  while (again()) corner_response(img, gx, gy, response, width, height, stride, 2, 0.04f);
}
