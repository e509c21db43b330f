/* Blurs and equalises a colour image of bytes, with a scratch row and a histogram.
   tiny: 8 150000
   large: 1500 10 */
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int width, height;
  unsigned char *pixels;
} image;

static image blank(int side) {
  image made = {side, side, calloc(3 * (size_t)side * side, 1)};
  return made;
}

static void blur(const image *from, image *to, int *column_sums) {
  int row = 3 * from->width, height = from->height;
  const unsigned char *in = from->pixels;
  unsigned char *out = to->pixels;
  for (int y = 1; y < height - 1; y++) {
    for (int x = 0; x < row; x++) column_sums[x] = in[(y - 1) * row + x] + 2 * in[y * row + x] + in[(y + 1) * row + x];
    for (int x = 3; x < row - 3; x++) out[y * row + x] = (column_sums[x - 3] + 2 * column_sums[x] + column_sums[x + 3]) / 16;
  }
}

static void equalize(const image *from, image *to) {
  int count = 3 * from->width * from->height, histogram[256] = {0};
  const unsigned char *in = from->pixels;
  unsigned char *out = to->pixels, level[256];
  for (int k = 0; k < count; k++) histogram[in[k]]++;
  for (long value = 0, below = 0; value < 256; value++) {
    below += histogram[value];
    level[value] = below * 255 >> 8 < count ? below : 255 - value;
  }
  for (int k = 0; k < count; k++) out[k] = level[in[k]];
}

int main(int argc, char **argv) {
  if (argc < 3) return 2;
  int side = atoi(argv[1]), *scratch = malloc(3 * side * sizeof(int));
  image a = blank(side), b = blank(side);
  for (int y = 0; y < side; y++)
    for (int x = 0; x < side; x++)
      for (int channel = 0; channel < 3; channel++) a.pixels[3 * (y * side + x) + channel] = x * y >> channel ^ x;
  for (int pass = atoi(argv[2]); pass > 0; pass--) {
    blur(&a, &b, scratch);
    equalize(&b, &a);
  }
  unsigned sum = 0;
  for (int k = 0; k < 3 * side * side; k++) sum += a.pixels[k] * (k % 251u);
  printf("%u\n", sum);
  return 0;
}
