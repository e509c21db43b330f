#include "harness.h"
#include "../room_reverb.h"

void run(void) {
  std::vector<float> dry(88200), impulse(8192), wet(dry.size() + impulse.size() - 1);
  for (auto *v : {&dry, &impulse, &wet}) fill_floats(v->data(), v->size());
  while (again()) room_reverb(dry, impulse, 0.3f, wet);
}
