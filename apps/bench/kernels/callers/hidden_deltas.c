#include "harness.h"
#include "../hidden_deltas.h"

static struct layer make_layer(unsigned units, unsigned inputs, unsigned batch) {
  struct layer made = {units, inputs, floats(units * inputs), floats(batch * units), floats(batch * units)};
  return made;
}

void run(void) {
  const unsigned batch = 256;
  struct layer hidden = make_layer(600, 784, batch), above = make_layer(320, 600, batch);
  while (again()) hidden_deltas(&hidden, &above, batch);
}
