#include <vector>

template <typename T> struct FeatureMap {
  int channels, height, width;
  std::vector<T> values;

  FeatureMap(int c, int h, int w) : channels(c), height(h), width(w), values(c * h * w) {}
  T &at(int c, int y, int x) { return values[(c * height + y) * width + x]; }
  const T &at(int c, int y, int x) const { return values[(c * height + y) * width + x]; }
};

struct Pointwise {
  std::vector<float> weight, scale, shift;
  void forward(const FeatureMap<float> &in, FeatureMap<float> &out) const;
};
