/* Runs one short audio buffer through a cascade of biquad filters, as a real-time callback does. */
#include "biquad_block.h"

void biquad_block(Biquad *stages, int nstages, float *buffer, int frames) {
  for (int n = 0; n < frames; n++) {
    float x = buffer[n];
    for (int s = 0; s < nstages; s++) {
      Biquad *q = &stages[s];
      float y = q->b0 * x + q->z1;
      q->z1 = q->b1 * x - q->a1 * y + q->z2;
      q->z2 = q->b2 * x - q->a2 * y;
      x = y;
    }
    buffer[n] = x;
  }
}
