#include <complex>
#include <vector>

using Sample = std::complex<float>;

void array_beams(const std::vector<Sample> &steering, const std::vector<Sample> &signal, int beams,
                 int antennas, int samples, std::vector<float> &power);
