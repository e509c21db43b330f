/* A function without branches hides a threadprivate variable, and another a directive. */
#include <stdio.h>

static int scale;
#pragma omp threadprivate(scale)
static int a[1000];

static int scaled(int x) { return scale * x; }

static void wait(void) {
#pragma omp barrier
}

int main(void) {
  scale = 3;
  for (int i = 0; i < 1000; i++) a[i] = scaled(i);
  for (int i = 0; i < 999; i++) {
    wait();
    a[i]++;
  }
  printf("%d %d\n", a[1], a[998]);
}
