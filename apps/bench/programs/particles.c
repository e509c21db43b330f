/* Soft particles on a line. Each pair is visited once, and pushes both of its particles.
   tiny: 6 1500000
   large: 3000 20 */
#include <stdio.h>
#include <stdlib.h>

struct system {
  int count;
  double *position, *velocity, *force;
  double energy;
};

static void forces(int n, const double *position, double *force) {
  for (int a = 0; a < n; a++) force[a] = -position[a];
  for (int a = 0; a < n; a++)
    for (int b = a + 1; b < n; b++) {
      double d = position[a] - position[b], push = d / (1 + d * d) / n;
      force[a] += push;
      force[b] -= push;
    }
}

static void advance(struct system *s, double dt) {
  s->energy = 0;
  for (int a = 0; a < s->count; a++) {
    s->velocity[a] += dt * s->force[a];
    s->position[a] += dt * s->velocity[a];
    s->energy += s->velocity[a] * s->velocity[a];
  }
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  struct system s = {atoi(argv[1])};
  s.position = malloc(s.count * sizeof(double));
  s.velocity = calloc(s.count, sizeof(double));
  s.force = malloc(s.count * sizeof(double));
  for (int a = 0; a < s.count; a++) s.position[a] = a * 37 % 101 * 0.02 - 1;
  for (int step = atoi(argv[2]); step > 0; step--) {
    forces(s.count, s.position, s.force);
    advance(&s, 1e-5);
  }
  printf("%.6g\n", s.energy);
  return 0;
}
