#include "rosenblatt/separability.hpp"

#include <array>
#include <limits>

#include "separability/multiclass.hpp"

namespace rosenblatt {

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
  const geometry::Budget budget(options, observer);
  const geometry::PointSet sample(examples, std::numeric_limits<ClassId>::max(), budget);
  return judge({.sample = sample, .positive = positive}, geometry::Detail::everything, budget);
}

ClassSeparability class_separability(const Examples& examples, std::size_t classes, bool pairs,
                                     const SeparabilityOptions& options, Observer* observer) {
  const geometry::Budget budget(options, observer);
  const geometry::PointSet sample(examples, classes, budget);
  ClassSeparability result;
  result.against_rest = judge_against_rest(sample, classes, geometry::Detail::everything, budget);
  if (pairs) result.pairs = judge_pairs(sample, classes, budget);
  result.joint = judge_jointly(sample, result.against_rest, result.pairs, budget);
  return result;
}

}  // namespace rosenblatt
