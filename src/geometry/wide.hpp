#pragma once

#include <mpfr.h>

#include <array>
#include <compare>
#include <cstddef>

namespace rosenblatt::geometry {

/// A floating-point number of 384 bits whose exponent does not overflow. It lives wholly in the
/// object, so that arithmetic allocates nothing.
class Wide {
 public:
  static constexpr mpfr_prec_t bits = 384;

  Wide() { mpfr_custom_init_set(&number_, MPFR_ZERO_KIND, 0, bits, limbs_.data()); }
  Wide(double value) : Wide() { mpfr_set_d(&number_, value, MPFR_RNDN); }
  Wide(const Wide& other) : number_(other.number_), limbs_(other.limbs_) {
    mpfr_custom_move(&number_, limbs_.data());
  }
  Wide& operator=(const Wide& other) {
    if (this == &other) return *this;
    number_ = other.number_;
    limbs_ = other.limbs_;
    mpfr_custom_move(&number_, limbs_.data());
    return *this;
  }
  ~Wide() = default;

  explicit operator double() const { return mpfr_get_d(&number_, MPFR_RNDN); }
  [[nodiscard]] double rounded_down() const { return mpfr_get_d(&number_, MPFR_RNDD); }
  [[nodiscard]] double rounded_up() const { return mpfr_get_d(&number_, MPFR_RNDU); }

  friend Wide operator+(const Wide& a, const Wide& b) { return of(mpfr_add, a, b); }
  friend Wide operator-(const Wide& a, const Wide& b) { return of(mpfr_sub, a, b); }
  friend Wide operator*(const Wide& a, const Wide& b) { return of(mpfr_mul, a, b); }
  friend Wide operator/(const Wide& a, const Wide& b) { return of(mpfr_div, a, b); }
  friend Wide operator*(const Wide& a, double b) {
    Wide product;
    mpfr_mul_d(&product.number_, &a.number_, b, MPFR_RNDN);
    return product;
  }
  friend Wide operator-(const Wide& a) { return Wide() - a; }
  Wide& operator+=(const Wide& other) {
    mpfr_add(&number_, &number_, &other.number_, MPFR_RNDN);
    return *this;
  }
  Wide& operator-=(const Wide& other) {
    mpfr_sub(&number_, &number_, &other.number_, MPFR_RNDN);
    return *this;
  }

  friend bool operator==(const Wide& a, const Wide& b) {
    return mpfr_equal_p(&a.number_, &b.number_) != 0;
  }
  friend std::partial_ordering operator<=>(const Wide& a, const Wide& b) {
    if (mpfr_unordered_p(&a.number_, &b.number_) != 0) return std::partial_ordering::unordered;
    return mpfr_cmp(&a.number_, &b.number_) <=> 0;
  }

  friend Wide abs(Wide a) {
    mpfr_abs(&a.number_, &a.number_, MPFR_RNDN);
    return a;
  }
  friend Wide sqrt(Wide a) {
    mpfr_sqrt(&a.number_, &a.number_, MPFR_RNDN);
    return a;
  }

 private:
  template <class Operation>
  static Wide of(Operation operation, const Wide& a, const Wide& b) {
    Wide result;
    operation(&result.number_, &a.number_, &b.number_, MPFR_RNDN);
    return result;
  }

  __mpfr_struct number_{};
  std::array<mp_limb_t, bits / GMP_NUMB_BITS> limbs_{};
};

/// The most by which one rounding changes a number, as a share of it.
template <class Real>
inline constexpr double roundoff = 0x1p-53;
template <>
inline constexpr double roundoff<Wide> = 0x1p-384;

}  // namespace rosenblatt::geometry
