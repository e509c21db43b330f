/* k-means on static arrays whose sizes are read at run time, in the style of a program that was ported from Fortran.
   tiny: 12 120000
   large: 200000 8 */
#include <stdio.h>
#include <stdlib.h>

#define MAX_POINTS 200000
#define CLUSTERS 12
#define DIMENSIONS 6

static double point[MAX_POINTS][DIMENSIONS], centre[CLUSTERS][DIMENSIONS], total[CLUSTERS][DIMENSIONS];
static double distance[CLUSTERS];
static int nearest[MAX_POINTS], members[CLUSTERS], points;

static long assign(void) {
  int p, c, d, best;
  long changes = 0;
  double step;
  for (p = 0; p < points; p++) {
    for (c = 0; c < CLUSTERS; c++) {
      distance[c] = 0;
      for (d = 0; d < DIMENSIONS; d++) {
        step = point[p][d] - centre[c][d];
        distance[c] += step * step;
      }
    }
    best = 0;
    step = distance[0];
    for (c = 1; c < CLUSTERS; c++)
      if (distance[c] < step) {
        step = distance[c];
        best = c;
      }
    changes += best != nearest[p];
    nearest[p] = best;
  }
  return changes;
}

static void recentre(void) {
  int p, c, d;
  for (c = 0; c < CLUSTERS; c++) {
    members[c] = 1;
    for (d = 0; d < DIMENSIONS; d++) total[c][d] = centre[c][d];
  }
  for (p = 0; p < points; p++) {
    members[nearest[p]]++;
    for (d = 0; d < DIMENSIONS; d++) total[nearest[p]][d] += point[p][d];
  }
  for (c = 0; c < CLUSTERS; c++)
    for (d = 0; d < DIMENSIONS; d++) centre[c][d] = (int)(total[c][d] / members[c]);
}

int main(int argc, char **argv) {
  int p, d, round;
  long changes = 0;
  points = argc > 2 ? atoi(argv[1]) : 0;
  if (points < CLUSTERS || points > MAX_POINTS) return 2;
  for (p = 0; p < points; p++)
    for (d = 0; d < DIMENSIONS; d++) point[p][d] = (p * 2654435761u + d * 40503u * p) >> 12 & 1023;
  for (p = 0; p < CLUSTERS; p++)
    for (d = 0; d < DIMENSIONS; d++) centre[p][d] = point[p][d];
  for (round = atoi(argv[2]); round > 0; round--) {
    changes += assign();
    recentre();
  }
  printf("%ld %g\n", changes, centre[0][0]);
  return 0;
}
