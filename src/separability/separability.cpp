// The public calls of separability.hpp.
#include "rosenblatt/separability.hpp"

#include <array>
#include <limits>

#include "separability/multiclass.hpp"

namespace rosenblatt {
namespace {

hulls::Resources resources_of(const SeparabilityOptions& options) {
  return {options.time_limit, options.memory_mb, options.threads};
}

}  // namespace

std::span<const std::string_view> names(Verdict /*type*/) {
  static constexpr std::array<std::string_view, 3> all{"separable", "not_separable", "undecided"};
  return all;
}

std::span<const std::string_view> names(Limit /*type*/) {
  static constexpr std::array<std::string_view, 4> all{"none", "time", "size", "precision"};
  return all;
}

Separability separability(const Examples& examples, ClassId positive,
                          const SeparabilityOptions& options, Observer* observer) {
  const hulls::Budget budget(resources_of(options), observer);
  const hulls::PointSet points(examples, std::numeric_limits<ClassId>::max(), budget);
  return judge({.points = points, .positive = positive}, hulls::Detail::everything, budget);
}

ClassSeparability class_separability(const Examples& examples, std::size_t classes, bool pairs,
                                     const SeparabilityOptions& options, Observer* observer) {
  const hulls::Budget budget(resources_of(options), observer);
  const hulls::PointSet points(examples, classes, budget);
  ClassSeparability result;
  result.against_rest = judge_against_rest(points, classes, hulls::Detail::everything, budget);
  if (pairs) result.pairs = judge_pairs(points, classes, budget);
  result.joint = judge_jointly(points, result.against_rest, result.pairs, budget);
  return result;
}

}  // namespace rosenblatt
