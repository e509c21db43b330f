// Time steps of the Gray-Scott reaction and diffusion of two chemicals, with fixed boundary values.
#include "gray_scott.h"

#include <utility>

void Reactor::simulate(int steps, float dt) {
  auto laplacian = [](const std::vector<float> &f, int i) {
    return f[i - 1] + f[i + 1] + f[i - size] + f[i + size] - 4 * f[i];
  };
  for (int step = 0; step < steps; step++) {
    for (int y = 1; y < size - 1; y++) {
      for (int x = 1; x < size - 1; x++) {
        int i = y * size + x;
        float reaction = u[i] * v[i] * v[i];
        u_next[i] = u[i] + dt * (du * laplacian(u, i) - reaction + feed * (1 - u[i]));
        v_next[i] = v[i] + dt * (dv * laplacian(v, i) + reaction - (feed + kill) * v[i]);
      }
    }
    std::swap(u, u_next);
    std::swap(v, v_next);
  }
}
