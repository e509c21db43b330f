static double a[40][300];

static void fill(double *row, int n) {
  for (int j = 0; j < n; j++) row[j] = j;
}

static void rarely(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        a[i][j] += a[i][k];
}

int main(int argc, char **argv) {
  int rows = 39 + argc;
  for (int step = 0; step < 25; step++) {
    for (int i = 0; i < rows; i++) {
      fill(a[i], 300);
    }
    if (step % 10 == 0)
      rarely(2);
  }
  int left = 7;
  do {
    left--;
  } while (left > 0);
  return 0;
}
