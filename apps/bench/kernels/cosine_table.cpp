// The cosine similarity of each query embedding to each document embedding.
#include "cosine_table.h"

#include <cmath>

static float cosine(const std::vector<float> &a, const std::vector<float> &b) {
  float dot = 0, norm_a = 0, norm_b = 0;
  for (size_t k = 0; k < a.size(); k++) {
    dot += a[k] * b[k];
    norm_a += a[k] * a[k];
    norm_b += b[k] * b[k];
  }
  return dot / (std::sqrt(norm_a) * std::sqrt(norm_b) + 1e-8f);
}

void cosine_table(const Rows &queries, const Rows &documents, Rows &similarity) {
  for (size_t q = 0; q < queries.size(); q++)
    for (size_t d = 0; d < documents.size(); d++)
      similarity[q][d] = cosine(queries[q], documents[d]);
}
