// The full convolution of a sound with a room's impulse response: each sample adds one scaled echo.
#include "room_reverb.h"

#include <algorithm>

template <typename T>
void room_reverb(const std::vector<T> &dry, const std::vector<T> &impulse, T gain, std::vector<T> &wet) {
  std::fill(wet.begin(), wet.end(), T(0));
  for (size_t n = 0; n < dry.size(); ++n) {
    const T sample = gain * dry[n];
    for (size_t k = 0; k < impulse.size(); ++k) wet[n + k] += sample * impulse[k];
  }
}

template void room_reverb(const std::vector<float> &, const std::vector<float> &, float,
                          std::vector<float> &);
