#include "harness.h"
#include "../gray_scott.h"

void run(void) {
  const int steps = 400; // Even, so that the buffers end where they began.
  Reactor reactor;
  for (auto *field : {&reactor.u, &reactor.v, &reactor.u_next, &reactor.v_next})
    fill_floats(field->data(), field->size());
  while (again()) reactor.simulate(steps, 0.2f);
}
