/* For each genetic marker, the minor alleles among cases and controls, and the calls that are missing. */
#include <stddef.h>
#include <stdint.h>

#define MISSING 3

void allele_counts(const uint8_t *genotype, const uint8_t *affected, size_t people, size_t markers,
                   int *in_cases, int *in_controls, int *missing) {
  for (size_t m = 0; m < markers; ++m) {
    int cases = 0, controls = 0, absent = 0;
    for (size_t p = 0; p < people; ++p) {
      uint8_t g = genotype[p * markers + m];
      if (g == MISSING)
        absent++;
      else if (affected[p])
        cases += g;
      else
        controls += g;
    }
    in_cases[m] = cases;
    in_controls[m] = controls;
    missing[m] = absent;
  }
}
