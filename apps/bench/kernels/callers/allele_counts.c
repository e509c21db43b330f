#include "harness.h"

void allele_counts(const unsigned char *genotype, const unsigned char *affected, size_t people,
                   size_t markers, int *in_cases, int *in_controls, int *missing);

void run(void) {
  const size_t people = 1504, markers = 20000;
  unsigned char *genotype = bytes(people * markers, 100), *affected = bytes(people, 2);
  int *in_cases = ints(markers, 1), *in_controls = ints(markers, 1), *missing = ints(markers, 1);
  for (size_t i = 0; i < people * markers; i++) genotype[i] = genotype[i] < 2 ? 3 : genotype[i] % 3;
  while (again()) allele_counts(genotype, affected, people, markers, in_cases, in_controls, missing);
}
