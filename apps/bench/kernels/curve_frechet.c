/* The discrete Frechet distance between two plane curves, keeping the whole coupling table. */
#include <math.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline float distance(const float *p, const float *q) {
  float dx = p[0] - q[0], dy = p[1] - q[1];
  return sqrtf(dx * dx + dy * dy);
}

float curve_frechet(const float *p, unsigned n, const float *q, unsigned m, float *ca) {
  ca[0] = distance(p, q);
  for (unsigned i = 1; i < n; i++) ca[i * m] = fmaxf(ca[(i - 1) * m], distance(&p[2 * i], q));
  for (unsigned j = 1; j < m; j++) ca[j] = fmaxf(ca[j - 1], distance(p, &q[2 * j]));
  for (unsigned i = 1; i < n; i++) {
    for (unsigned j = 1; j < m; j++) {
      float d = distance(&p[2 * i], &q[2 * j]);
      float reach = MIN(MIN(ca[(i - 1) * m + j], ca[(i - 1) * m + j - 1]), ca[i * m + j - 1]);
      ca[i * m + j] = MAX(reach, d);
    }
  }
  return ca[n * m - 1];
}
