/* One point of a Bezier curve of low degree by de Casteljau's algorithm, called for each sample of a path. */
#define MAX_DEGREE 7

void bezier_point(const float *control, int degree, int dim, float t, float *point) {
  float work[MAX_DEGREE + 1];
  for (int d = 0; d < dim; d++) {
    for (int i = 0; i <= degree; i++) work[i] = control[i * dim + d];
    for (int level = degree; level > 0; level--)
      for (int i = 0; i < level; i++) work[i] = (1 - t) * work[i] + t * work[i + 1];
    point[d] = work[0];
  }
}
