/* A transformer's SwiGLU feed-forward block, added to the residual stream of each token. */
#include "gated_feed_forward.h"

#include <math.h>

static float dot(const float *a, const float *b, int n) {
  float sum = 0.0f;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

static float silu(float v) { return v / (1.0f + expf(-v)); }

void gated_feed_forward(const FeedForward *ff, float *x, float *hidden, int tokens) {
  int dim = ff->dim, hidden_dim = ff->hidden_dim;
  for (int t = 0; t < tokens; t++) {
    for (int h = 0; h < hidden_dim; h++) {
      float gate = dot(ff->w_gate + h * dim, x + t * dim, dim);
      float up = dot(ff->w_up + h * dim, x + t * dim, dim);
      hidden[t * hidden_dim + h] = silu(gate) * up;
    }
  }
  for (int t = 0; t < tokens; t++)
    for (int d = 0; d < dim; d++)
      x[t * dim + d] += dot(ff->w_down + d * hidden_dim, hidden + t * hidden_dim, hidden_dim);
}
