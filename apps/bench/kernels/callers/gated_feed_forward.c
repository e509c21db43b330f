#include "harness.h"
#include "../gated_feed_forward.h"

static float *weights(int count) {
  float *w = floats(count);
  for (int i = 0; i < count; i++) w[i] = (w[i] - 0.5f) / 4;
  return w;
}

void run(void) {
  const int dim = 288, hidden_dim = 768, tokens = 100;
  const int count = dim * hidden_dim;
  FeedForward ff = {dim, hidden_dim, weights(count), weights(count), weights(count)};
  float *x = floats(tokens * dim), *hidden = floats(tokens * hidden_dim);
  while (again()) gated_feed_forward(&ff, x, hidden, tokens);
}
