// A 384-bit floating-point type on MPFR, for what doubles cannot resolve.
#pragma once

#include <mpfr.h>

#include <array>
#include <compare>
#include <cstddef>

namespace rosenblatt::hulls {

/// A floating-point number of 384 bits whose exponent does not overflow. It lives wholly in the
/// object, so that arithmetic allocates nothing.
class BigFloat {
 public:
  static constexpr mpfr_prec_t bits = 384;

  BigFloat() { mpfr_custom_init_set(&number_, MPFR_ZERO_KIND, 0, bits, limbs_.data()); }
  BigFloat(double value) : BigFloat() { mpfr_set_d(&number_, value, MPFR_RNDN); }
  BigFloat(const BigFloat& other) : number_(other.number_), limbs_(other.limbs_) {
    mpfr_custom_move(&number_, limbs_.data());
  }
  BigFloat& operator=(const BigFloat& other) {
    if (this == &other) return *this;
    number_ = other.number_;
    limbs_ = other.limbs_;
    mpfr_custom_move(&number_, limbs_.data());
    return *this;
  }
  ~BigFloat() = default;

  explicit operator double() const { return mpfr_get_d(&number_, MPFR_RNDN); }
  [[nodiscard]] double rounded_down() const { return mpfr_get_d(&number_, MPFR_RNDD); }
  [[nodiscard]] double rounded_up() const { return mpfr_get_d(&number_, MPFR_RNDU); }

  friend BigFloat operator+(const BigFloat& a, const BigFloat& b) { return of(mpfr_add, a, b); }
  friend BigFloat operator-(const BigFloat& a, const BigFloat& b) { return of(mpfr_sub, a, b); }
  friend BigFloat operator*(const BigFloat& a, const BigFloat& b) { return of(mpfr_mul, a, b); }
  friend BigFloat operator/(const BigFloat& a, const BigFloat& b) { return of(mpfr_div, a, b); }
  friend BigFloat operator*(const BigFloat& a, double b) {
    BigFloat product;
    mpfr_mul_d(&product.number_, &a.number_, b, MPFR_RNDN);
    return product;
  }
  friend BigFloat operator-(const BigFloat& a) { return BigFloat() - a; }
  BigFloat& operator+=(const BigFloat& other) {
    mpfr_add(&number_, &number_, &other.number_, MPFR_RNDN);
    return *this;
  }
  BigFloat& operator-=(const BigFloat& other) {
    mpfr_sub(&number_, &number_, &other.number_, MPFR_RNDN);
    return *this;
  }

  friend bool operator==(const BigFloat& a, const BigFloat& b) {
    return mpfr_equal_p(&a.number_, &b.number_) != 0;
  }
  friend std::partial_ordering operator<=>(const BigFloat& a, const BigFloat& b) {
    if (mpfr_unordered_p(&a.number_, &b.number_) != 0) return std::partial_ordering::unordered;
    return mpfr_cmp(&a.number_, &b.number_) <=> 0;
  }

  friend BigFloat abs(BigFloat a) {
    mpfr_abs(&a.number_, &a.number_, MPFR_RNDN);
    return a;
  }
  friend BigFloat sqrt(BigFloat a) {
    mpfr_sqrt(&a.number_, &a.number_, MPFR_RNDN);
    return a;
  }

 private:
  template <class Operation>
  static BigFloat of(Operation operation, const BigFloat& a, const BigFloat& b) {
    BigFloat result;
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
inline constexpr double roundoff<BigFloat> = 0x1p-384;

}  // namespace rosenblatt::hulls
