/* Solves the radiosity equations for three colour bands by Jacobi iteration over dense form factors. */
#include <string.h>

void radiosity_gather(int patches, int bounces, const float *form, const float (*emit)[3],
                      const float (*reflect)[3], float (*light)[3], float (*next)[3]) {
  for (int pass = 0; pass < bounces; pass++) {
    for (int i = 0; i < patches; i++) {
      float incoming[3] = {0, 0, 0};
      for (int j = 0; j < patches; j++)
        for (int c = 0; c < 3; c++) incoming[c] += form[i * patches + j] * light[j][c];
      for (int c = 0; c < 3; c++) next[i][c] = emit[i][c] + reflect[i][c] * incoming[c];
    }
    memcpy(light, next, patches * sizeof *light);
  }
}
