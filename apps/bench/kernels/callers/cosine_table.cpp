#include "harness.h"
#include "../cosine_table.h"

#include <algorithm>

static Rows rows_of(int count, int length) {
  const float *values = floats(count * length);
  Rows rows;
  for (int i = 0; i < count; i++) rows.emplace_back(values + i * length, values + (i + 1) * length);
  return rows;
}

void run(void) {
  const int nq = 100, nd = 1300, dim = 384;
  Rows queries = rows_of(nq, dim), documents = rows_of(nd, dim), similarity(nq, std::vector<float>(nd));
  float *result = floats(nq * nd);
  while (again()) {
    cosine_table(queries, documents, similarity);
    for (int q = 0; q < nq; q++) std::copy(similarity[q].begin(), similarity[q].end(), result + q * nd);
  }
}
