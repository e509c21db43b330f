#include "harness.h"
#include "../array_beams.h"

void run(void) {
  const int beams = 121, antennas = 64, samples = 4000;
  std::vector<Sample> steering(beams * antennas), signal(antennas * samples);
  std::vector<float> power(beams * samples);
  fill_floats(reinterpret_cast<float *>(steering.data()), 2 * steering.size());
  fill_floats(reinterpret_cast<float *>(signal.data()), 2 * signal.size());
  fill_floats(power.data(), power.size());
  while (again()) array_beams(steering, signal, beams, antennas, samples, power);
}
