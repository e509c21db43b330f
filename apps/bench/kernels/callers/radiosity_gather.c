#include "harness.h"

void radiosity_gather(int patches, int bounces, const float *form, const float (*emit)[3],
                      const float (*reflect)[3], float (*light)[3], float (*next)[3]);

void run(void) {
  const int patches = 2048, bounces = 12;
  float *form = floats(patches * patches);
  void *emit = floats(3 * patches), *reflect = floats(3 * patches);
  void *light = floats(3 * patches), *next = floats(3 * patches);
  for (int i = 0; i < patches * patches; i++) form[i] /= patches;
  while (again()) radiosity_gather(patches, bounces, form, emit, reflect, light, next);
}
