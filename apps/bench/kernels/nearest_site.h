#include <vector>

struct Point {
  float x, y, z;
};

void nearest_site(const std::vector<Point> &points, const std::vector<Point> &sites, std::vector<float> &distance);
