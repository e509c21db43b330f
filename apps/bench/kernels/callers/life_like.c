#include "harness.h"

void react(int pairs, float rate, float u[1500][1500], float v[1500][1500]);

void run(void) {
  void *u = floats(1500 * 1500), *v = floats(1500 * 1500);
  while (again()) react(20, 0.01f, u, v);
}
