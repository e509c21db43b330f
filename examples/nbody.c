// Bodies under gravity, by the leapfrog method. The locals are declared at the top, as in older C.
#include <math.h>
#include <stdio.h>

struct body {
  double position[3], velocity[3], mass;
};

void accelerations(int n, const struct body *restrict bodies, double (*restrict acceleration)[3]) {
  int i, j, k;
  double offset[3], squared, pull;
  for (i = 0; i < n; i++) {
    for (k = 0; k < 3; k++)
      acceleration[i][k] = 0;
    for (j = 0; j < n; j++) {
      squared = 0.01; // Softening, so that a body doesn't pull itself.
      for (k = 0; k < 3; k++) {
        offset[k] = bodies[j].position[k] - bodies[i].position[k];
        squared += offset[k] * offset[k];
      }
      pull = bodies[j].mass / (squared * sqrt(squared));
      for (k = 0; k < 3; k++)
        acceleration[i][k] += pull * offset[k];
    }
  }
}

void advance(int n, double dt, struct body *restrict bodies, double (*restrict acceleration)[3]) {
  int i, k;
  for (i = 0; i < n; i++)
    for (k = 0; k < 3; k++) {
      bodies[i].velocity[k] += dt * acceleration[i][k];
      bodies[i].position[k] += dt * bodies[i].velocity[k];
    }
}

double kinetic_energy(int n, const struct body *bodies) {
  int i;
  double energy = 0;
  const double *v;
  for (i = 0; i < n; i++) {
    v = bodies[i].velocity;
    energy += bodies[i].mass * (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) / 2;
  }
  return energy;
}

int main(void) {
  enum { N = 300 };
  static struct body bodies[N];
  static double acceleration[N][3];
  int i, step;
  for (i = 0; i < N; i++) {
    bodies[i].position[0] = cos(i) * sqrt(i);
    bodies[i].position[1] = sin(i) * sqrt(i);
    bodies[i].position[2] = i % 7;
    bodies[i].mass = 1 + i % 3;
  }
  for (step = 0; step < 10; step++) {
    accelerations(N, bodies, acceleration);
    advance(N, 0.01, bodies, acceleration);
  }
  printf("energy %.4f, last body at x = %.9f\n", kinetic_energy(N, bodies), bodies[N - 1].position[0]);
  return 0;
}
