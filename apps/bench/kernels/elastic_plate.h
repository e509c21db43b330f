#include <array>
#include <vector>

struct Plate {
  static constexpr int WIDTH = 640;
  using Row = std::array<float, WIDTH>;
  std::vector<Row> height, speed;
  float stiffness;

  void advance(int steps);
};
