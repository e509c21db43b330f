// A 1x1 convolution on a channels-first feature map, then folded batch normalisation and ReLU6.
#include "pointwise_block.h"

#include <algorithm>

void Pointwise::forward(const FeatureMap<float> &in, FeatureMap<float> &out) const {
  for (int oc = 0; oc < out.channels; ++oc) {
    for (int y = 0; y < out.height; ++y) {
      for (int x = 0; x < out.width; ++x) {
        float sum = 0.f;
        for (int ic = 0; ic < in.channels; ++ic) sum += weight[oc * in.channels + ic] * in.at(ic, y, x);
        out.at(oc, y, x) = std::min(std::max(sum * scale[oc] + shift[oc], 0.f), 6.f);
      }
    }
  }
}
