#include "harness.h"
#include "../pointwise_block.h"

void run(void) {
  const int c_in = 144, c_out = 192, side = 56;
  FeatureMap<float> in(c_in, side, side), out(c_out, side, side);
  Pointwise layer{std::vector<float>(c_in * c_out), std::vector<float>(c_out), std::vector<float>(c_out)};
  for (auto *v : {&in.values, &out.values, &layer.weight, &layer.scale, &layer.shift})
    fill_floats(v->data(), v->size());
  for (float &w : layer.weight) w -= 0.5f;
  while (again()) layer.forward(in, out);
}
