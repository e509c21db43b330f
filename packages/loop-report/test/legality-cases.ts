/** Functions for the tests of legality. Each is on lines of its own, and its loops are `name#1`, `name#2`, … */
export const SOURCE = `
#define R restrict
void opaque(int);
struct image { int rows, columns; float *pixels; };

void wave(int n, double a[R][100]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < 99; j++)
      a[i][j] = a[i - 1][j + 1];
}
void wave_down(int n, double a[R][100]) {
  for (int i = 1; i < n; i++)
    for (int j = 98; j >= 0; j--)
      a[i][j] = a[i - 1][j + 1];
}
void triangle(int n, double a[R][100]) {
  for (int i = 1; i < 100; i++)
    for (int j = i; j < 100; j++)
      a[i][j] = a[i - 1][j];
}
void seidel(int steps, int n, double *R a) {
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      a[i] = (a[i - 1] + a[i] + a[i + 1]) / 3;
}
void copy(int n, int m, float *dst, const float *src) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      dst[i * m + j] = src[j * n + i];
}
void strided(int n, int m, int ld, float *R a) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i * ld + j] = i - j;
}
void member(struct image *p) {
  for (int i = 0; i < p->rows; i++)
    for (int j = 0; j < p->columns; j++)
      p->pixels[i * p->columns + j] = 1;
}
void bound(int *n, int *a) {
  for (int i = 0; i < *n; i++) a[i] = 0;
}
void ahead(int n, float *R a, float *R b) {
  for (int i = 0; i < n; i++) a[i] = i;
  for (int i = 0; i < n; i++) b[i] = a[i + 1];
}
void offset(int n, float *R a, float *R b) {
  for (int i = 0; i < n; i++) a[i] = i;
  for (int i = 1; i < n; i++) b[i] = a[i];
}
void plain(int n, float *a, float *b) {
  opaque(n);
  for (int i = 0; i < n; i++) a[i] = i;
  for (int i = 0; i < n; i++) b[i] = a[i];
  opaque(n);
}
void guarded(int n, int c, float *R a, float *R b) {
  if (c > 0) for (int i = 0; i < n; i++) a[i] = i;
  for (int i = 0; i < n; i++) b[i] = a[i + 1];
}
void inner(int n, float a[R][64], float b[R][64]) {
  for (int t = 1; t < n; t++) {
    for (int i = 0; i < 63; i++) a[t][i] = b[t - 1][i + 1];
    for (int i = 0; i < 63; i++) b[t][i] = a[t][i];
  }
}
void normalise(int n, float *R a) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  for (int i = 0; i < n; i++) a[i] /= sum;
}
float moments(int n, float *R a) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  float squares = 0;
  for (int i = 0; i < n; i++) squares += a[i] * a[i];
  return sum + squares;
}
void reused(int n, float t, float *R a, float *R b) {
  for (int i = 0; i < n; i++) a[i] = t;
  for (int i = 0; i < n; i++) { t = a[i]; b[i] = t * t; }
}
float both(int n, float *R a, float *R b) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  for (int i = 0; i < n; i++) sum += b[i];
  return sum;
}
float tapped(int n, float *R a, float *R b) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  float part = sum;
  for (int i = 0; i < n; i++) sum += b[i];
  return part / sum;
}
void early(int n, float *R a, float *R b) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += a[i];
  if (sum > 0) return;
  for (int i = 0; i < n; i++) b[i] = 1;
}
void skipping(int n, float a[R][64], float *R b) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < 64; j++) if (a[i][j] < 0) goto next;
    b[i] = 1;
  next:;
  }
}
void derived(int n, float *R a, float *R b) {
  for (int i = 0; i < n; i++) {
    int twice = 2 * i;
    a[twice] = 1;
    b[twice] = 2;
  }
}
float reset(int n, float t, float *R a, float *R b) {
  int i;
  for (i = 0; i < n; i++) a[i] = t;
  t = 1;
  for (i = 0; i < n; i++) b[i] = 2;
  return t;
}
void between(int n, float *R a, float *R b) {
  for (int i = 0; i < n; i++) a[i] = 1;
  opaque(n);
  for (int i = 0; i < n; i++) b[i] = 2;
}
void forward(int n, float *R a, float *R b) {
  for (int i = 1; i < n; i++) {
    a[i] = i;
    b[i] = a[i - 1];
  }
}
void backward(int n, float *R a, float *R b) {
  for (int i = 1; i < n; i++) {
    b[i] = a[i - 1];
    a[i] = i;
  }
}
void temporary(int n, float *R a, float *R b) {
  for (int i = 0; i < n; i++) {
    float t = a[i];
    a[i] = b[i];
    b[i] = t;
  }
}
void scratch(int n, float *R a, float *R b) {
  for (int i = 0; i < n; i++) {
    float t[2];
    t[i & 1] = a[i];
    b[i] = t[i & 1];
  }
}
void previous(int n, float *R a, float *R b) {
  float before = 0;
  for (int i = 0; i < n; i++) {
    b[i] = before;
    before = a[i];
  }
}
float total(int n, float a[R][64]) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 64; j++) sum += a[i][j];
  return sum;
}
float horner(int n, float a[R][64]) {
  float h = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 64; j++) h = h * 2 + a[i][j];
  return h;
}
void rows(int n, float a[R][64], float *R y) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < 64; j++) sum += a[i][j];
    y[i] = sum;
  }
}
float last(int n, float *R a, float *R b) {
  float t = 0;
  for (int i = 0; i < n; i++) { t = a[i]; b[i] = t; }
  return t;
}
int found(int n, float *R a) {
  int at = -1;
  for (int i = 0; i < n; i++) if (a[i] > 0) at = i;
  return at;
}
void product(int n, double c[R][64], double a[R][64], double b[R][64]) {
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      for (int k = 0; k < 64; k++) c[i][j] += a[i][k] * b[k][j];
}
void search(int n, float *R a, float *R b) {
  for (int i = 0; i < n; i++) {
    if (a[i] < 0) break;
    b[i] = 1;
  }
}
void ragged(int n, float a[R][64], float b[R][64]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 64; j++) {
      if (a[i][j] < 0) break;
      b[i][j] = 1;
    }
}
void calls(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) opaque(i + j);
}
void packed(int n, float *R out, float a[R][64]) {
  int k = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 64; j++) out[k++] = a[i][j];
}
void lag(int n, float *R a) {
  for (int i = 5; i < n; i++) a[i] = a[i - 5] + 1;
}
void lead(int n, float *R a) {
  for (int i = 0; i < n; i++) a[i] = a[i + 1] + 1;
}
void apart(int n, int k, float *R a) {
  for (int i = 0; i < n; i++) a[i + k] = a[i];
}
void scatter(int n, int *R at, float *R a) {
  for (int i = 0; i < n; i++) a[at[i]] = i;
}
void sized(unsigned long n, double a[R][100]) {
  for (unsigned long i = 1; i < n; i++)
    for (unsigned long j = i; j < 100; j++) a[i][j] = a[i - 1][j];
}
`;
