struct body {
  double x, y, z, mass;
};

struct vec3 {
  double x, y, z;
};

void accelerations(int n, const struct body *bodies, struct vec3 *acc, double softening);
