// The power in each beam of an antenna array at each instant, from complex steering weights.
#include "array_beams.h"

void array_beams(const std::vector<Sample> &steering, const std::vector<Sample> &signal, int beams,
                 int antennas, int samples, std::vector<float> &power) {
  for (int b = 0; b < beams; ++b) {
    for (int t = 0; t < samples; ++t) {
      Sample sum = 0;
      for (int a = 0; a < antennas; ++a)
        sum += std::conj(steering[b * antennas + a]) * signal[a * samples + t];
      power[b * samples + t] = std::norm(sum);
    }
  }
}
