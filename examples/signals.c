// How alike are the channels of a recording? Prints a checksum of their covariances.
#include <stdio.h>
#include <stdlib.h>

// x has a row for each sample and a column for each channel.
void centre(int samples, int channels, double *x) {
  for (int c = 0; c < channels; c++) {
    double sum = 0;
    for (int s = 0; s < samples; s++) sum += x[s * channels + c];
    for (int s = 0; s < samples; s++) x[s * channels + c] -= sum / samples;
  }
}

void covariance(int samples, int channels, const double *x, double *cov) {
  for (int a = 0; a < channels; a++)
    for (int b = 0; b < channels; b++) {
      double sum = 0;
      for (int s = 0; s < samples; s++) sum += x[s * channels + a] * x[s * channels + b];
      cov[a * channels + b] = sum / (samples - 1);
    }
}

int main(int argc, char **argv) {
  int channels = argc > 1 ? atoi(argv[1]) : 400, samples = 4 * channels;
  double *x = malloc(sizeof *x * samples * channels), *cov = malloc(sizeof *cov * channels * channels);
  if (channels < 1 || !x || !cov) return 1;

  unsigned noise = 1;
  for (int k = 0; k < samples * channels; k++) {
    noise = noise * 1664525 + 1013904223;
    x[k] = noise / 4294967296.0;
  }
  centre(samples, channels, x);
  covariance(samples, channels, x, cov);

  double checksum = 0;
  for (int k = 0; k < channels * channels; k++) checksum += cov[k] * (k % 7);
  printf("%.17g\n", checksum);
  return 0;
}
