/* Inference in a small residual network, one input at a time: norms, matrix-vector products and a softmax.
   tiny: 8 120000
   large: 512 40 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LAYERS = 4 };

void normalize(float *out, const float *x, int n) {
  float squares = 0;
  for (int i = 0; i < n; i++) squares += x[i] * x[i];
  float scale = 1 / sqrtf(squares / n + 1e-5f);
  for (int i = 0; i < n; i++) out[i] = x[i] * scale;
}

void project(float *out, const float *weights, const float *x, int rows, int columns) {
  for (int r = 0; r < rows; r++) {
    float sum = 0;
    for (int c = 0; c < columns; c++) sum += weights[r * columns + c] * x[c];
    out[r] = sum;
  }
}

int likeliest(const float *scores, int n, float *share) {
  int best = 0;
  for (int i = 1; i < n; i++)
    if (scores[i] > scores[best]) best = i;
  float total = 0;
  for (int i = 0; i < n; i++) total += expf(scores[i] - scores[best]);
  *share = 1 / total;
  return best;
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  int n = atoi(argv[1]), wide = 3 * n;
  size_t size = (size_t)n * wide;
  float *weights = malloc(2 * LAYERS * size * sizeof(float));
  float *x = malloc(n * sizeof(float)), *y = malloc(n * sizeof(float)), *hidden = malloc(wide * sizeof(float));
  for (size_t k = 0; k < 2 * LAYERS * size; k++) weights[k] = (float)((int)(k * 2654435761u >> 7 & 255) - 128) / (64 * n);
  double confidence = 0;
  for (int input = atoi(argv[2]); input > 0; input--) {
    for (int i = 0; i < n; i++) x[i] = (i * input) % 13 * 0.25f;
    for (int layer = 0; layer < LAYERS; layer++) {
      normalize(y, x, n);
      project(hidden, weights + 2 * layer * size, y, wide, n);
      for (int i = 0; i < wide; i++) hidden[i] = hidden[i] > 0 ? hidden[i] : 0.1f * hidden[i];
      project(y, weights + (2 * layer + 1) * size, hidden, n, wide);
      for (int i = 0; i < n; i++) x[i] += y[i];
    }
    float share;
    confidence += likeliest(x, n, &share) % 2 + share;
  }
  printf("%.5g\n", confidence);
  return 0;
}
