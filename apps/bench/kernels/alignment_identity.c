/* The fraction of identical residues for each pair of aligned sequences, skipping columns with a gap. */
void alignment_identity(char **seq, int nseq, int ncol, float *identity) {
  int i, j, c, same, compared;

  for (i = 0; i < nseq; i++) {
    for (j = 0; j < i; j++) {
      same = compared = 0;
      for (c = 0; c < ncol; c++) {
        if (seq[i][c] != '-' && seq[j][c] != '-') {
          compared++;
          if (seq[i][c] == seq[j][c]) same++;
        }
      }
      identity[i * nseq + j] = compared ? (float)same / compared : 0.0f;
    }
  }
}
