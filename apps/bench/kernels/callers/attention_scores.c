#include "harness.h"

void attention_scores(float *scores, const float *q, const float *k, int tokens, int heads, int size);

void run(void) {
  const int tokens = 520, heads = 10, size = 64;
  float *scores = floats(heads * tokens * tokens), *q = floats(tokens * heads * size), *k = floats(tokens * heads * size);
  while (again()) attention_scores(scores, q, k, tokens, heads, size);
}
