#include "harness.h"

void alignment_identity(char **seq, int nseq, int ncol, float *identity);

void run(void) {
  enum { nseq = 420, ncol = 470 };
  char *text = (char *)bytes(nseq * ncol, 21), *seq[nseq];
  float *identity = floats(nseq * nseq);
  for (int i = 0; i < nseq * ncol; i++) text[i] = "ACDEFGHIKLMNPQRSTVWY-"[(int)text[i]];
  for (int i = 0; i < nseq; i++) seq[i] = text + i * ncol;
  while (again()) alignment_identity(seq, nseq, ncol, identity);
}
