#include "harness.h"
#include "../biquad_block.h"

void run(void) {
  const int nstages = 4, frames = 32, blocks = 200000;
  Biquad *stages = (Biquad *)floats(7 * nstages);
  float *audio = floats(frames * blocks);
  for (int s = 0; s < nstages; s++) stages[s] = (Biquad){0.2f, 0.4f, 0.2f, -0.4f - 0.05f * s, 0.25f, 0, 0};
  while (again())
    for (int b = 0; b < blocks; b++) biquad_block(stages, nstages, audio + b * frames, frames);
}
