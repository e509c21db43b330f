/* The best score of each state at each time, and the state before it. */
void viterbi(int T, int S, const float trans[S][S], const float emit[T][S], float score[T][S], int back[T][S]) {
  for (int t = 1; t < T; t++)
    for (int to = 0; to < S; to++) {
      float best = score[t - 1][0] + trans[0][to];
      int arg = 0;
      for (int from = 1; from < S; from++) {
        const float v = score[t - 1][from] + trans[from][to];
        if (v > best) {
          best = v;
          arg = from;
        }
      }
      score[t][to] = best + emit[t][to];
      back[t][to] = arg;
    }
}
