#include <stddef.h>

/* Scores some users, chosen by a list, against every item. */
void selected_scores(size_t count, const int *chosen, size_t items, size_t factors, const float *users,
                     const float *catalogue, float *scores) {
  for (size_t u = 0; u < count; u++) {
    const float *user = users + chosen[u] * factors;
    for (size_t v = 0; v < items; v++) {
      float s = 0;
      for (size_t f = 0; f < factors; f++) s += user[f] * catalogue[v * factors + f];
      scores[u * items + v] = s;
    }
  }
}
