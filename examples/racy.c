// Daily rainfall, with three OpenMP loops of which two are wrong.
#include <stdio.h>

enum { DAYS = 3650 };
static int rain[DAYS];

int main(void) {
#pragma omp parallel for
  for (int day = 0; day < DAYS; day++)
    rain[day] = day * day % 23;

  int wet_days = 0;
#pragma omp parallel for
  for (int day = 0; day < DAYS; day++)
    wet_days += rain[day] > 10;

#pragma omp parallel for
  for (int day = 1; day < DAYS; day++)
    rain[day] += rain[day - 1];

  printf("%d mm in all, %d wet days\n", rain[DAYS - 1], wet_days);
  return 0;
}
