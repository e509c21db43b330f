/* Back-propagates the errors of the layer above to a hidden layer of tanh units, for a whole batch. */
#include "hidden_deltas.h"

static inline float tanh_slope(float y) { return 1.0f - y * y; }

void hidden_deltas(struct layer *hidden, const struct layer *above, unsigned batch) {
  for (unsigned b = 0; b < batch; ++b) {
    for (unsigned i = 0; i < hidden->units; ++i) {
      float error = 0.0f;
      for (unsigned o = 0; o < above->units; ++o)
        error += above->delta[b * above->units + o] * above->weights[o * above->inputs + i];
      hidden->delta[b * hidden->units + i] = error * tanh_slope(hidden->activation[b * hidden->units + i]);
    }
  }
}
