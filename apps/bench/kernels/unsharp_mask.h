#include <vector>

template <class T> class Plane {
public:
  Plane(int width, int height) : width_(width), height_(height), pixels_(width * height) {}
  int width() const { return width_; }
  int height() const { return height_; }
  T &operator()(int x, int y) { return pixels_[y * width_ + x]; }
  const T &operator()(int x, int y) const { return pixels_[y * width_ + x]; }

private:
  int width_, height_;
  std::vector<T> pixels_;
};

void unsharp_mask(const Plane<float> &src, const std::vector<float> &taps, float amount, Plane<float> &tmp,
                  Plane<float> &dst);
