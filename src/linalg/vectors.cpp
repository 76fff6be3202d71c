// Inner products, scaled additions and plane rotations, with the same bits on every target.
#include "linalg/vectors.hpp"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

/// The first `count` values, at most a vector's worth, and then zeros.
HWY_INLINE Vector load_first(const double* values, std::size_t count) {
#if HWY_TARGET <= HWY_AVX3
  return hn::MaskedLoad(hn::FirstN(f64, count), f64, values);
#else
  std::array<double, lanes> padded{};
  for (std::size_t at = 0; at < lanes; ++at) padded[at] = at < count ? values[at] : 0;
  return load(padded.data());
#endif
}

/// Every product of `As` arrays with `Bs`. Each has `max_lanes` partial sums, which fixes the order
/// of its additions whatever the vectors' width.
template <std::size_t As, std::size_t Bs>
HWY_INLINE void product_tile(const double* const* a, const double* const* b, std::size_t count,
                             double* out, std::size_t stride) {
  constexpr std::size_t parts = max_lanes / lanes;
  Vector sums[As * Bs * parts];
  ROSENBLATT_UNROLL for (Vector& sum : sums) sum = hn::Zero(f64);
  const auto multiply = [&](std::size_t part, auto read) HWY_ATTR {
    Vector right[Bs];
    ROSENBLATT_UNROLL for (std::size_t j = 0; j < Bs; ++j) right[j] = read(b[j]);
    ROSENBLATT_UNROLL for (std::size_t i = 0; i < As; ++i) {
      const Vector left = read(a[i]);
      ROSENBLATT_UNROLL for (std::size_t j = 0; j < Bs; ++j) {
        sums[(((i * Bs) + j) * parts) + part] += left * right[j];
      }
    }
  };
  std::size_t at = 0;
  while (at + max_lanes <= count) {
    ROSENBLATT_UNROLL for (std::size_t part = 0; part < parts; ++part, at += lanes) {
      multiply(part, [at](const double* values) HWY_ATTR { return load(values + at); });
    }
  }
  ROSENBLATT_UNROLL for (std::size_t part = 0; part < parts; ++part, at += lanes) {
    if (at >= count) break;
    multiply(part,
             [=](const double* values) HWY_ATTR { return load_first(values + at, count - at); });
  }
  alignas(cache_line) std::array<double, As * Bs * max_lanes> partial;
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < As * Bs * parts; ++v) {
    hn::Store(sums[v], f64, &partial[v * lanes]);
  }
  static_assert(max_lanes == 8);
  for (std::size_t pair = 0; pair < As * Bs; ++pair) {
    const double* p = &partial[pair * max_lanes];
    out[(pair / Bs * stride) + (pair % Bs)] =
        ((p[0] + p[4]) + (p[2] + p[6])) + ((p[1] + p[5]) + (p[3] + p[7]));
  }
}

double one_product(const double* a, const double* b, std::size_t count) {
  double product = 0;
  product_tile<1, 1>(&a, &b, count, &product, 0);
  return product;
}

template <std::size_t As>
HWY_INLINE void product_band(const double* const* a, std::span<const double* const> b,
                             std::size_t count, double* out) {
  constexpr std::size_t tile = lanes == max_lanes ? 4 : 1;
  std::size_t j = 0;
  for (; j + tile <= b.size(); j += tile)
    product_tile<As, tile>(a, &b[j], count, out + j, b.size());
  for (; j < b.size(); ++j) product_tile<As, 1>(a, &b[j], count, out + j, b.size());
}

void all_products(std::span<const double* const> a, std::span<const double* const> b,
                  std::size_t count, double* out) {
  std::size_t i = 0;
  for (; i + 4 <= a.size(); i += 4) product_band<4>(&a[i], b, count, out + (i * b.size()));
  for (; i < a.size(); ++i) product_band<1>(&a[i], b, count, out + (i * b.size()));
}

template <std::size_t Terms>
HWY_INLINE void add_terms(double* to, const double* factors, const double* const* from,
                          std::size_t count) {
  Vector factor[Terms];
  std::array<const double*, Terms> values;
  ROSENBLATT_UNROLL for (std::size_t t = 0; t < Terms; ++t) {
    factor[t] = hn::Set(f64, factors[t]);
    values[t] = from[t];
  }
  std::size_t at = 0;
  for (; at + lanes <= count; at += lanes) {
    Vector sum = load(to + at);
    ROSENBLATT_UNROLL for (std::size_t t = 0; t < Terms; ++t) sum +=
        factor[t] * load(values[t] + at);
    hn::StoreU(sum, f64, to + at);
  }
  for (; at < count; ++at) {
    double sum = to[at];
    ROSENBLATT_UNROLL for (std::size_t t = 0; t < Terms; ++t) sum +=
        hn::GetLane(factor[t]) * values[t][at];
    to[at] = sum;
  }
}

void one_multiple(double* to, double factor, const double* from, std::size_t count) {
  add_terms<1>(to, &factor, &from, count);
}

void all_multiples(double* to, const double* factors, std::span<const double* const> from,
                   std::size_t count) {
  std::size_t t = 0;
  for (; t + 4 <= from.size(); t += 4) add_terms<4>(to, factors + t, &from[t], count);
  for (; t < from.size(); ++t) add_terms<1>(to, factors + t, &from[t], count);
}

// These are plain loops, which the compiler vectorises once for each of Highway's targets.

void rotate_all(double* HWY_RESTRICT a, double* HWY_RESTRICT b, double cosine, double sine,
                std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    const double first = a[at];
    a[at] = (cosine * first) + (sine * b[at]);
    b[at] = (cosine * b[at]) - (sine * first);
  }
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(one_product);
HWY_EXPORT(all_products);
HWY_EXPORT(one_multiple);
HWY_EXPORT(all_multiples);
HWY_EXPORT(rotate_all);

double inner_product(const double* a, const double* b, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(one_product)(a, b, count);
}

void inner_products(std::span<const double* const> a, std::span<const double* const> b,
                    std::size_t count, double* out) {
  HWY_DYNAMIC_DISPATCH(all_products)(a, b, count, out);
}

void add_multiple(double* to, double factor, const double* from, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(one_multiple)(to, factor, from, count);
}

void add_multiples(double* to, const double* factors, std::span<const double* const> from,
                   std::size_t count) {
  HWY_DYNAMIC_DISPATCH(all_multiples)(to, factors, from, count);
}

void rotate_pairs(double* a, double* b, double cosine, double sine, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(rotate_all)(a, b, cosine, sine, count);
}

}  // namespace rosenblatt::simd
#endif
