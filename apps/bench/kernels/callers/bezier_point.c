#include "harness.h"

void bezier_point(const float *control, int degree, int dim, float t, float *point);

void run(void) {
  const int curves = 40000, samples = 32, degree = 3, dim = 3;
  float *control = floats(curves * (degree + 1) * dim), *points = floats(curves * samples * dim);
  while (again())
    for (int c = 0; c < curves; c++)
      for (int s = 0; s < samples; s++)
        bezier_point(control + c * (degree + 1) * dim, degree, dim, s / (samples - 1.0f),
                     points + (c * samples + s) * dim);
}
