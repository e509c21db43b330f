#include "dense_layer.h"

void DenseLayer::forward(const std::vector<float> &x, std::vector<float> &y, int batch) const {
  for (int b = 0; b < batch; b++) {
    for (int o = 0; o < outputs; o++) {
      float z = bias[o];
      for (int i = 0; i < inputs; i++)
        z += weights[o * inputs + i] * x[b * inputs + i];
      y[b * outputs + o] = z > 0.0f ? z : 0.0f; // ReLU
    }
  }
}
