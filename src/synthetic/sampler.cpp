// The patterns of synthetic data: blobs, separable classes, XOR and circles.
#include "synthetic/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/random.hpp"
#include "rosenblatt/error.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t max_features = 1'000'000;
constexpr unsigned max_decimals = 14;
/// The polar method on 53-bit draws cannot stray further, in standard deviations.
constexpr double widest_draw = 13;

/// Marsaglia's polar method, which gives two values for one logarithm.
void fill_normal(Random& random, std::span<double> values, double spread) {
  for (std::size_t j = 0; j < values.size(); j += 2) {
    double u = 0;
    double v = 0;
    double square = 0;
    while (square >= 1 || square == 0) {
      u = (2 * random.uniform()) - 1;
      v = (2 * random.uniform()) - 1;
      square = (u * u) + (v * v);
    }
    const double factor = spread * std::sqrt(-2 * std::log(square) / square);
    values[j] = u * factor;
    if (j + 1 < values.size()) values[j + 1] = v * factor;
  }
}

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw OptionError(otherwise);
}

bool is_length(double value) { return std::isfinite(value) && value >= 0; }

}  // namespace

std::span<const std::string_view> names(Pattern /*type*/) {
  static constexpr std::array<std::string_view, 4> all{"blobs", "separable", "xor", "circles"};
  return all;
}

Sampler::Sampler(GenerateOptions options) : options_(std::move(options)) {
  require(options_.rows > 0, option_name("rows") + " must be at least 1");
  require(options_.noise >= 0 && options_.noise <= 1,
          option_name("noise") + " is a share of the labels, from 0 to 1");
  require(options_.decimals <= max_decimals,
          fmt::format("{} must be at most {}", option_name("decimals"), max_decimals));
  require(options_.centers.empty() || options_.pattern == Pattern::blobs,
          "only blobs have centers");
  require(!options_.margin || options_.pattern == Pattern::separable,
          "only separable data has a margin");

  features_ =
      options_.features.value_or(options_.centers.empty() ? 2 : options_.centers.front().size());
  const std::size_t fewest =
      options_.pattern == Pattern::exclusive_or || options_.pattern == Pattern::circles ? 2 : 1;
  require(features_ >= fewest && features_ <= max_features,
          fmt::format("{} must be from {} to {}", option_name("features"), fewest, max_features));
  resolution_ = std::pow(10.0, options_.decimals);

  if (options_.pattern == Pattern::blobs) settle_centers();
  if (options_.pattern == Pattern::separable) hide_hyperplane();
  settle_spreads();
  check_range();
}

void Sampler::settle_centers() {
  auto& centers = options_.centers;
  if (centers.empty()) centers = {std::vector(features_, -1.0), std::vector(features_, 1.0)};
  require(centers.size() >= 2, "give at least two centers, one for each class");
  for (const auto& center : centers) {
    require(center.size() == features_,
            fmt::format("each center needs {} values, one for each feature, but one has {}",
                        features_, center.size()));
    require(std::ranges::all_of(center, [](double value) { return std::isfinite(value); }),
            option_name("centers") + " must be finite");
  }
  classes_ = centers.size();
}

void Sampler::settle_spreads() {
  auto& spreads = options_.spreads;
  if (spreads.empty()) {
    constexpr std::array by_pattern{0.5, 1.0, 0.12, 0.06};
    spreads.assign(classes_, by_pattern[static_cast<std::size_t>(options_.pattern)]);
    if (options_.pattern == Pattern::blobs && classes_ == 2) spreads.front() = 0.4;
  }
  if (spreads.size() == 1) spreads.resize(classes_, spreads.front());
  require(spreads.size() == classes_,
          fmt::format("give one spread for all classes or one for each of the {}", classes_));
  require(std::ranges::all_of(spreads, is_length),
          option_name("spreads") + " must be finite and at least 0");
}

void Sampler::hide_hyperplane() {
  const double margin = options_.margin.value_or(0.1);
  require(is_length(margin), option_name("margin") + " must be finite and at least 0");
  // Rounding moves a row by at most half of this allowance, so the margin holds in the file.
  clearance_ = margin + (std::sqrt(static_cast<double>(features_)) / resolution_);

  Random random(options_.seed);
  normal_.resize(features_);
  fill_normal(random, normal_, 1);
  const double norm =
      std::sqrt(std::inner_product(normal_.begin(), normal_.end(), normal_.begin(), 0.0));
  for (double& value : normal_) value /= norm;
  offset_ = random.uniform() - 0.5;
}

void Sampler::check_range() const {
  double reach = 1 + clearance_;
  for (const auto& center : options_.centers) {
    for (const double value : center) reach = std::max(reach, std::abs(value));
  }
  const double mirrored = options_.pattern == Pattern::separable ? 3 : 1;
  reach += mirrored * widest_draw * std::ranges::max(options_.spreads);
  require(reach * resolution_ < 0x1p53,
          fmt::format("values up to {:.3g} cannot keep {} decimals; ask for fewer decimals", reach,
                      options_.decimals));
}

std::vector<std::string> Sampler::classes() const {
  if (classes_ == 2) return {"-1", "1"};
  std::vector<std::string> numbers;
  for (std::size_t k = 1; k <= classes_; ++k) numbers.push_back(std::to_string(k));
  return numbers;
}

/// Mirrors the row to its class's side if need be, and then moves it clear of the hyperplane.
void Sampler::push_off_hyperplane(double side, std::span<double> values) const {
  const double along = std::inner_product(values.begin(), values.end(), normal_.begin(), 0.0);
  const double move = offset_ + (side * (std::abs(along) + clearance_)) - along;
  for (std::size_t j = 0; j < features_; ++j) values[j] += move * normal_[j];
}

ClassId Sampler::draw(std::uint64_t row, std::span<double> values) const {
  Random random(options_.seed, row + 1);
  std::size_t label = row % classes_;
  // The corners come in the order of a truth table: 00, 01, 10, 11.
  const std::array corner{(row / 2) % 2, row % 2};
  if (options_.pattern == Pattern::exclusive_or) label = corner[0] ^ corner[1];

  fill_normal(random, values, options_.spreads[label]);
  switch (options_.pattern) {
    case Pattern::blobs:
      for (std::size_t j = 0; j < features_; ++j) values[j] += options_.centers[label][j];
      break;
    case Pattern::separable:
      push_off_hyperplane(label == 1 ? 1 : -1, values);
      break;
    case Pattern::exclusive_or:
      values[0] += static_cast<double>(corner[0]);
      values[1] += static_cast<double>(corner[1]);
      break;
    case Pattern::circles: {
      const double angle = 2 * std::numbers::pi * random.uniform();
      const double radius = label == 1 ? 0.5 : 1;
      values[0] += radius * std::cos(angle);
      values[1] += radius * std::sin(angle);
      break;
    }
  }
  // Adding 0 turns -0 into 0.
  for (double& value : values) value = (std::rint(value * resolution_) / resolution_) + 0.0;

  if (random.uniform() < options_.noise)
    label = (label + 1 + random.below(classes_ - 1)) % classes_;
  return static_cast<ClassId>(label);
}

}  // namespace rosenblatt
