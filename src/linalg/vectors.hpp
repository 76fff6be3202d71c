// Vectorised operations on dense arrays of doubles.
#pragma once

#include <cstddef>
#include <span>

namespace rosenblatt::simd {

[[nodiscard]] double inner_product(const double* a, const double* b, std::size_t count);
/// `out[i * b.size() + j]` becomes `inner_product(a[i], b[j], count)`, several times sooner.
void inner_products(std::span<const double* const> a, std::span<const double* const> b,
                    std::size_t count, double* out);
/// `to += factor * from`.
void add_multiple(double* to, double factor, const double* from, std::size_t count);
/// The same for each of several arrays in turn, with a factor for each.
void add_multiples(double* to, const double* factors, std::span<const double* const> from,
                   std::size_t count);
/// `(a, b) = (cosine * a + sine * b, cosine * b - sine * a)`.
void rotate_pairs(double* a, double* b, double cosine, double sine, std::size_t count);

/// Replaces each row z of `width` finite values by exp(z) / sum(exp(z)), with the same bits on
/// every instruction set.
void softmax_rows(std::span<double> values, std::size_t width);

}  // namespace rosenblatt::simd
