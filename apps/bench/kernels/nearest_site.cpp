#include "nearest_site.h"

#include <algorithm>
#include <limits>

// For each point, the square of its distance to the nearest site.
void nearest_site(const std::vector<Point> &points, const std::vector<Point> &sites, std::vector<float> &distance) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point p = points[i];
    auto best = std::numeric_limits<float>::max();
    for (const auto &site : sites) {
      const float dx = p.x - site.x, dy = p.y - site.y, dz = p.z - site.z;
      best = std::min(best, dx * dx + dy * dy + dz * dz);
    }
    distance[i] = best;
  }
}
