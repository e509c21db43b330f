#include "product_struct.h"

#define AT(m, r, c) ((m)->data[(r) * (m)->cols + (c)])

void matrix_multiply(Matrix *out, const Matrix *a, const Matrix *b)
{
    for (size_t r = 0; r < a->rows; ++r)
        for (size_t c = 0; c < b->cols; ++c) {
            AT(out, r, c) = 0;
            for (size_t k = 0; k < a->cols; ++k)
                AT(out, r, c) += AT(a, r, k) * AT(b, k, c);
        }
}
