/* Stacks telescope exposures: each pixel's mean over the frames, after rejecting outliers by sigma. */
#include <math.h>

void clipped_stack(const unsigned short *frames, int nframes, long npix, float nsigma, float *stacked) {
  long p;
  int f, kept;
  float mean, sigma, sum, v;

  for (p = 0; p < npix; p++) {
    sum = 0;
    for (f = 0; f < nframes; f++) sum += frames[f * npix + p];
    mean = sum / nframes;

    sum = 0;
    for (f = 0; f < nframes; f++) {
      v = frames[f * npix + p] - mean;
      sum += v * v;
    }
    sigma = sqrtf(sum / (nframes - 1));

    sum = 0;
    kept = 0;
    for (f = 0; f < nframes; f++) {
      v = frames[f * npix + p];
      if (fabsf(v - mean) <= nsigma * sigma) {
        sum += v;
        kept++;
      }
    }
    stacked[p] = kept > 0 ? sum / kept : mean;
  }
}
