#pragma once

#include <cstddef>

// Arithmetic on whole arrays. Results have the same bits on every instruction set.

namespace rosenblatt::simd {

[[nodiscard]] double inner_product(const double* a, const double* b, std::size_t count);
/// `to += factor * from`.
void add_multiple(double* to, double factor, const double* from, std::size_t count);
/// `(a, b) = (cosine * a + sine * b, cosine * b - sine * a)`.
void rotate_pairs(double* a, double* b, double cosine, double sine, std::size_t count);

}  // namespace rosenblatt::simd
