#include "../dense_layer.h"
#include "harness.h"

void run(void) {
  const int batch = 200, inputs = 784, outputs = 500;
  DenseLayer layer{inputs, outputs, std::vector<float>(inputs * outputs), std::vector<float>(outputs)};
  std::vector<float> x(batch * inputs), y(batch * outputs);
  for (auto *v : {&layer.weights, &layer.bias, &x, &y}) fill_floats(v->data(), v->size());
  for (float &weight : layer.weights) weight -= 0.5f;
  while (again()) layer.forward(x, y, batch);
}
