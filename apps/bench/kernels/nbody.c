#include "nbody.h"

#include <math.h>

void accelerations(int n, const struct body *bodies, struct vec3 *acc, double softening) {
  for (int i = 0; i < n; i++) {
    double ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      double dx = bodies[j].x - bodies[i].x;
      double dy = bodies[j].y - bodies[i].y;
      double dz = bodies[j].z - bodies[i].z;
      double r2 = dx * dx + dy * dy + dz * dz + softening;
      double pull = bodies[j].mass / (r2 * sqrt(r2));
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    acc[i].x = ax;
    acc[i].y = ay;
    acc[i].z = az;
  }
}
