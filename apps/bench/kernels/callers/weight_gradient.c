#include "../weight_gradient.h"
#include "harness.h"

void run(void) {
  layer l = {250, 700, 360, floats(250 * 700), floats(250 * 360), floats(360 * 700), floats(360)};
  while (again()) backward_weights(l);
}
