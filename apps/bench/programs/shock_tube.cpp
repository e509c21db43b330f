// Lagrangian gas dynamics in one dimension, with a mesh class that hides its vectors behind accessors.
// tiny: 8 1200000
// large: 200000 100
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

class Mesh {
  std::vector<double> x_, u_, energy_, pressure_, sound_;

public:
  explicit Mesh(int cells) : x_(cells + 1), u_(cells + 1), energy_(cells), pressure_(cells), sound_(cells) {}
  int cells() const { return (int)energy_.size(); }
  double &x(int node) { return x_[node]; }
  double &u(int node) { return u_[node]; }
  double &energy(int cell) { return energy_[cell]; }
  double &pressure(int cell) { return pressure_[cell]; }
  double &sound(int cell) { return sound_[cell]; }
};

static void equationOfState(Mesh &mesh, int cells) {
  for (int c = 0; c < cells; c++) {
    const double width = mesh.x(c + 1) - mesh.x(c), squeeze = std::min(mesh.u(c + 1) - mesh.u(c), 0.0);
    assert(width > 0);
    mesh.pressure(c) = (0.4 * mesh.energy(c) + 2 * squeeze * squeeze) / width;
    mesh.sound(c) = std::sqrt(1.4 * mesh.pressure(c) * width);
  }
}

static double timeStep(Mesh &mesh, int cells) {
  double least = 1;
  for (int c = 0; c < cells; c++) least = std::min(least, (mesh.x(c + 1) - mesh.x(c)) / mesh.sound(c));
  return 0.1 * least;
}

static void advance(Mesh &mesh, int cells, double dt) {
  for (int n = 1; n < cells; n++) mesh.u(n) += dt * (mesh.pressure(n - 1) - mesh.pressure(n));
  for (int n = 1; n < cells; n++) mesh.x(n) += dt * mesh.u(n);
  for (int c = 0; c < cells; c++) mesh.energy(c) -= dt * mesh.pressure(c) * (mesh.u(c + 1) - mesh.u(c));
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  Mesh mesh(atoi(argv[1]));
  const int cells = mesh.cells();
  for (int n = 0; n <= cells; n++) mesh.x(n) = n;
  for (int c = 0; c < cells; c++) mesh.energy(c) = c < cells / 2 ? 2.5 : 1;
  double time = 0;
  for (int step = atoi(argv[2]); step > 0; step--) {
    equationOfState(mesh, cells);
    const double dt = timeStep(mesh, cells);
    advance(mesh, cells, dt);
    time += dt;
  }
  printf("%.6g %.6g\n", time, mesh.x(cells / 2));
}
