#include <vector>

struct Reactor {
  static constexpr int size = 512;
  float du = 0.16f, dv = 0.08f, feed = 0.03f, kill = 0.05f;
  std::vector<float> u, v, u_next, v_next;

  Reactor() : u(size * size), v(size * size), u_next(size * size), v_next(size * size) {}
  void simulate(int steps, float dt);
};
