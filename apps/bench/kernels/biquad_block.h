typedef struct {
  float b0, b1, b2, a1, a2;
  float z1, z2;
} Biquad;

void biquad_block(Biquad *stages, int nstages, float *buffer, int frames);
