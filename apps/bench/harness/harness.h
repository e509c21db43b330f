/* What a kernel's caller uses. It defines run(), which makes the arrays and ends in `while (again()) kernel(...);`. */
#ifndef HARNESS_H
#define HARNESS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void run(void);

/* Each of these fills an array with repeatable values, and watches it. Reals lie between 0 and 1. */
double *fill_doubles(double *array, size_t count);
float *fill_floats(float *array, size_t count);
int *fill_ints(int *array, size_t count, int limit);

/* The same, on a new array. */
double *doubles(size_t count);
float *floats(size_t count);
int *ints(size_t count, int limit);
unsigned char *bytes(size_t count, int limit);

/* Ends the timing of one call, and says whether to make another. Each starts from the same contents of the watched
   arrays, whose contents afterwards make the checksum. */
int again(void);

#ifdef __cplusplus
}
#endif

#endif
