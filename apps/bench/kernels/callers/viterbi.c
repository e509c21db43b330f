#include "harness.h"

void viterbi(int T, int S, const float trans[S][S], const float emit[T][S], float score[T][S], int back[T][S]);

void run(void) {
  const int T = 400, S = 300;
  void *trans = floats(S * S), *emit = floats(T * S), *score = floats(T * S), *back = ints(T * S, 1);
  while (again()) viterbi(T, S, trans, emit, score, back);
}
