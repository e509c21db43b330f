#include <vector>

class Ground {
public:
  Ground(int nx, int ny, int nz)
      : temperature(nx * ny * nz), diffusivity(nx * ny * nz), nx_(nx), ny_(ny), nz_(nz),
        next_(nx * ny * nz) {}
  void advance(int steps, double dt);

  std::vector<double> temperature, diffusivity;

private:
  int index(int i, int j, int k) const { return (k * ny_ + j) * nx_ + i; }

  int nx_, ny_, nz_;
  std::vector<double> next_;
};
