// Draws one synthetic row from its number and the seed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "rosenblatt/generate.hpp"

namespace rosenblatt {

/// Checks the options and fills in their defaults. It can then draw any row on any thread.
class Sampler {
 public:
  explicit Sampler(GenerateOptions options);

  [[nodiscard]] std::size_t features() const { return features_; }
  [[nodiscard]] std::vector<std::string> classes() const;

  /// Fills `values` with the row, rounded to its decimals, and returns its class.
  ClassId draw(std::uint64_t row, std::span<double> values) const;

 private:
  void settle_centers();
  void settle_spreads();
  void hide_hyperplane();
  void check_range() const;
  void push_off_hyperplane(double side, std::span<double> values) const;

  GenerateOptions options_;
  std::size_t features_ = 2;
  std::size_t classes_ = 2;
  double resolution_ = 1;
  std::vector<double> normal_;
  double offset_ = 0;
  double clearance_ = 0;
};

}  // namespace rosenblatt
