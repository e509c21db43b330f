#include <limits.h>
#include <math.h>
#include <string.h>
#include "check.h"

typedef struct { float x, y, z; } vec;

void walking(const float *a, const float *b, float *c, int rows, int inner, int columns) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      const float *pa = a + i * inner, *pb = b + j;
      float sum = 0;
      for (int k = 0; k < inner; k++, pb += columns) sum += *pa++ * *pb;
      *c++ = sum;
    }
}
int running_index(const float *signal, int length, const float *taps, int filters, int width, float *out) {
  int next = 3;
  for (int f = 0; f < filters; f++)
    for (int t = 0; t + width <= length; t++) {
      float acc = 0;
      int k = 0;
      while (k < width) {
        acc += taps[f * width + k] * signal[t + k];
        k++;
      }
      out[next++] = acc;
      out[next] = next;
      next = next + 1;
    }
  return next;
}
void backwards(unsigned n, const float *a, float *c) {
  const float *p;
  unsigned k, left;
  for (unsigned j = 0; j < n; j++) {
    float s = 0, t = 0;
    for (k = 0, p = a + n * n + j; k < n; k++) {
      p -= n;
      s += *p;
    }
    unsigned at = j;
    left = n;
    while (left--) {
      t += s * a[at];
      at += n;
    }
    c[j] = t;
  }
}
void small_arrays(int n, const float (*at)[3], float (*field)[3]) {
  for (int i = 0; i < n; i++) {
    float e[3] = {1};
    for (int j = 0; j < n; j++) {
      float d[3], r2 = 1e-3f;
      for (size_t c = 0; c < 3; c++) {
        const float gap = at[i][c] - at[j][c];
        d[c] = gap;
        r2 += gap * gap;
      }
      for (int c = 2; c >= 0; c--) e[2 - c] += d[c] / r2;
    }
    for (int c = 0; c < 3; c++) field[i][c] = e[c];
  }
}
static float apart(vec a, const vec *b) {
  const float dx = a.x - b->x, dy = a.y - b->y;
  a.z -= b->z;
  return sqrtf(dx * dx + dy * dy + a.z * a.z);
}
void small_structs(int n, const vec *points, vec *sums) {
  for (int i = 0; i < n; i++) {
    const vec own = points[i];
    vec sum = {.y = own.z};
    for (int j = 0; j < n; j++) {
      sum.x += apart(points[i], &points[j]);
      sum.y += own.y * points[j].y;
    }
    sums[i].x = sum.x;
    sums[i].y = sum.y + sum.z;
  }
}
static double dot(const float *a, const float *b, int n) {
  float sum = 0;
  int i;
  for (i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}
static float cosine(const float *a, const float *b, int n) {
  const double sum = dot(a, b, n);
  return sum / (1 + fabs(sum));
}
void helpers(int n, int d, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) c[i * n + j] = 2 * cosine(a + i * d, &b[j * d], d);
}
static void axpy(int n, float a, const float *x, float *y) {
  while (n-- > 0) *y++ += a * *x++;
}
static void add_row(int n, float a, const float *restrict x, float *restrict y) {
  for (int i = 0; i < n; i++) y[i] += a * x[i];
}
void row_updates(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) add_row(n, a[i * n + k], b + k * n, c + i * n);
}
void counted_down(int n, const float *a, const float *b, float *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) axpy(n, a[i * n + k], b + k * n, c + i * n);
}
static float pixel(const float *image, int w, int h, int x, int y) {
  if (x < 0) x = 0;
  if (x > w - 1) x = w - 1;
  if (y < 0) y = 0;
  if (y > h - 1) y = h - 1;
  return image[y * w + x];
}
void through_pixels(int w, int h, int r, const float *in, float *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int dy = -r; dy <= r; dy++)
        for (int dx = -r; dx <= r; dx++) sum += pixel(in, w, h, x + dx, y + dy);
      out[y * w + x] = sum;
    }
}
void periodic(int ny, int nx, const float *u, float *v) {
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++) {
      const int left = (x + nx - 1) % nx, right = x == nx - 1 ? 0 : x + 1;
      v[y * nx + x] = u[(y + 1) % ny * nx + left] - u[(y + ny - 1) % ny * nx + x] + u[y * nx + right];
    }
}
void cleared(size_t n, const float *a, const float *b, float *c) {
  for (size_t i = 0; i < n; i++) {
    memset(c + (n + i) * n, 0, n * sizeof *c);
    for (size_t k = 0; k < n; k++) {
      const float scale = a[i * n + k];
      if (scale < 1) continue;
      for (size_t j = 0; j < n; j++) c[(n + i) * n + j] += scale * b[k * n + j];
    }
  }
  for (size_t i = 0; i < n; i++) {
    memcpy(&c[i * n], b, sizeof(float) * n);
    for (size_t k = 0; k < n; k++)
      for (size_t j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}
void best_of(int n, const float *a, float *best, int *where) {
  for (int j = 0; j < n; j++) {
    float most = 0;
    int at;
    for (int i = 0; i < n; i++)
      if (a[i * n + j] > most) most = a[i * n + j], at = i;
    best[j] = most;
    where[j] = at;
  }
}
void between_planes(int n, int from, int to, float (*u)[n][n]) {
  for (int j = 1; j < n - 1; j++)
    for (int i = 1; i < n - 1; i++) u[to][i][j] = 0.3f * (u[from][i - 1][j + 1] + u[from][i + 1][j - 1]);
}
void eliminate(int n, float *a) {
  for (int pivot = 0; pivot < n; pivot++)
    for (int row = 0; row < n; row++) {
      if (row == pivot) continue;
      for (int j = 0; j < n; j++) a[row * n + j] = 0.5f * (a[row * n + j] + a[pivot * n + j] / (j + 1));
    }
}
void dilated(int filters, int channels, int n, int dilation, const float *in, const float *w, float *out) {
  for (int f = 0; f < filters; f++)
    for (int t = 0; t < n; t++) {
      float sum = 0;
      for (int c = 0; c < channels; c++)
        for (int k = 0; k < 3; k++) {
          int at = t - k * dilation;
          if (at >= 0) sum += w[(k * filters + f) * channels + c] * in[c * n + at];
        }
      out[f * n + t] = sum;
    }
}
void spans(int n, float *cost) {
  for (int length = 2; length <= n; length++)
    for (int i = 0; i + length <= n; i++) {
      float least = 1e9f;
      for (int k = 1; k < length; k++) least = fminf(least, cost[k * n + i] + cost[(length - k) * n + i + k]);
      cost[length * n + i] = least;
    }
}
void interleaved(int frames, int channels, const float *in, const float *taps, float *out) {
  for (int t = 0; t < frames; t++)
    for (int c = 0; c < channels; c++) {
      float sum = 0;
      for (int k = 0; k < 20; k++) sum += taps[k] * in[(t + k) * channels + c];
      out[t * channels + c] = sum;
    }
}
void windows(long h, long w, int r, const float *in, float *out) {
  for (long y = r; y < h - r; y++)
    for (long x = r; x < w - r; x++) {
      float least = INT_MIN, sum = least / 1e9f;
      for (long v = y - r; v <= y + r; v++)
        for (int u = x - r; u <= x + r; u++) sum += in[v * w + u] * (u - x + v);
      out[y * w + x] = sum;
    }
}
void patches(int grid, int patch, int dim, const float *image, const float *weight, float *out) {
  for (int p = 0; p < grid; p++)
    for (int d = 0; d < dim; d++) {
      float sum = 0;
      for (int c = 0; c < dim; c++)
        for (int y = 0; y < patch; y++)
          for (int x = 0; x < patch; x++)
            sum += image[(c * 40 + p + y) * 60 + p + x] * weight[((d * dim + c) * patch + y) * patch + x];
      out[p * dim + d] = sum;
    }
}

int main(void) {
  float *in = floats(120000, 1), *out = floats(120000, 1);
  const size_t bytes = 120000 * sizeof *out;
  walking(in, in + 9000, out, 67, 45, 83);
  show("walking", out, bytes);
  walking(in, out + 66 * 83, out, 67, 45, 83);
  show("walking-overlapping", out, bytes);
  out[0] = running_index(in, 1001, in + 5000, 7, 19, out);
  show("running_index", out, bytes);
  backwards(301, in, out);
  show("backwards", out, bytes);
  small_arrays(203, (const float(*)[3])in, (float(*)[3])out);
  show("small_arrays", out, bytes);
  small_structs(203, (const vec *)in, (vec *)out);
  show("small_structs", out, bytes);
  helpers(67, 33, in, in + 5000, out);
  show("helpers", out, bytes);
  row_updates(131, in, in + 20000, out);
  show("row_updates", out, bytes);
  counted_down(131, in, in + 20000, out);
  show("counted_down", out, bytes);
  through_pixels(301, 99, 2, in, out);
  show("through_pixels", out, bytes);
  cleared(131, in, in + 20000, out);
  show("cleared", out, bytes);
  int *where = ints(301, 1);
  best_of(301, in, out, where);
  show("best_of", where, 301 * sizeof *where);
  periodic(199, 301, out + 199 * 301, out);
  show("periodic", out, bytes);
  periodic(3000, 17, in, out);
  show("periodic-narrow", out, bytes);
  periodic(199, 301, out + 199 * 301 - 1, out);
  show("periodic-overlapping", out, bytes);
  between_planes(240, 0, 1, (float(*)[240][240])in);
  show("between_planes", in, bytes);
  between_planes(240, 1, 1, (float(*)[240][240])in);
  show("between_planes-shared", in, bytes);
  eliminate(331, in);
  show("eliminate", in, bytes);
  dilated(19, 23, 203, 5, in, in + 9000, out);
  show("dilated", out, bytes);
  // The last tap never reaches the signal, so its weights need not exist.
  dilated(19, 23, 203, 102, in, floats(2 * 19 * 23, 1), out);
  show("dilated-unread", out, bytes);
  spans(331, in);
  show("spans", in, bytes);
  interleaved(701, 67, in, in + 70000, out);
  show("interleaved", out, bytes);
  interleaved(9001, 3, in, in + 70000, out);
  show("interleaved-narrow", out, bytes);
  windows(131, 203, 2, in, out);
  show("windows", out, bytes);
  patches(23, 16, 19, in, in + 9000, out);
  show("patches", out, bytes);
}
