#include <vector>

struct DenseLayer {
  int inputs, outputs;
  std::vector<float> weights; // one row for each output
  std::vector<float> bias;

  void forward(const std::vector<float> &x, std::vector<float> &y, int batch) const;
};
