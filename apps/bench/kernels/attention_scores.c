#include <math.h>

/* Causal attention scores for every head. q and k are token, head, feature. */
void attention_scores(float *scores, const float *q, const float *k, int tokens, int heads, int size) {
  const float scale = 1.0f / sqrtf((float)size);
  for (int h = 0; h < heads; h++) {
    for (int t = 0; t < tokens; t++) {
      const float *query = q + (t * heads + h) * size;
      float *row = scores + (h * tokens + t) * tokens;
      for (int u = 0; u <= t; u++) {
        const float *key = k + (u * heads + h) * size;
        float score = 0.0f;
        for (int i = 0; i < size; i++) score += query[i] * key[i];
        row[u] = score * scale;
      }
    }
  }
}
