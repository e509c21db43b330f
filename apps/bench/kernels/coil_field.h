#include <vector>

struct Vector3 {
  double x = 0, y = 0, z = 0;

  Vector3 operator-(const Vector3 &o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vector3 operator*(double s) const { return {x * s, y * s, z * s}; }
  Vector3 &operator+=(const Vector3 &o) {
    x += o.x;
    y += o.y;
    z += o.z;
    return *this;
  }
  double dot(const Vector3 &o) const { return x * o.x + y * o.y + z * o.z; }
  Vector3 cross(const Vector3 &o) const { return {y * o.z - z * o.y, z * o.x - x * o.z, x * o.y - y * o.x}; }
};

struct Segment {
  Vector3 centre, direction;
};

void coil_field(const std::vector<Segment> &wire, double current, const std::vector<Vector3> &probes,
                std::vector<Vector3> &field);
