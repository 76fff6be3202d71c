// The voted perceptron's sum of signs, with a row to score in each vector lane.
#include "model/count_votes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/count_votes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rosenblatt::simd::HWY_NAMESPACE {
namespace {

template <std::size_t Vectors>
HWY_INLINE void vote_on(std::span<const VotedRule::Vote> votes, const double* products,
                        std::size_t stride, double intercept_rate, double* totals) {
  Vector score[Vectors];
  Vector total[Vectors];
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) score[v] = total[v] = hn::Zero(f64);
  double bias = 0;
  // After the first epoch, the votes name their rows in no order.
  constexpr std::size_t ahead = 24;
  for (std::size_t at = 0; at < votes.size(); ++at) {
    const VotedRule::Vote& vote = votes[at];
    const double* upcoming =
        products + (votes[std::min(at + ahead, votes.size() - 1)].row * stride);
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors * lanes; v += max_lanes)
        hwy::Prefetch(upcoming + v);
    bias += vote.change * intercept_rate;
    const Vector weight = hn::Set(f64, static_cast<double>(vote.visits));
    ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      score[v] += hn::Set(f64, vote.change) * load(products + (vote.row * stride) + (v * lanes));
      total[v] += hn::IfThenElse(score[v] >= hn::Set(f64, -bias), weight, hn::Neg(weight));
    }
  }
  // Multiplying by 0 turns a score that has overflowed into NaN.
  ROSENBLATT_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    hn::StoreU(total[v] + (score[v] * hn::Zero(f64)), f64, totals + (v * lanes));
  }
}

void sum_votes(std::span<const VotedRule::Vote> votes, const double* products,
               double intercept_rate, std::span<double> totals) {
  constexpr std::size_t vectors = 3;
  std::size_t i = 0;
  for (; i + (vectors * lanes) <= totals.size(); i += vectors * lanes) {
    vote_on<vectors>(votes, products + i, totals.size(), intercept_rate, &totals[i]);
  }
  for (; i < totals.size(); i += lanes) {
    vote_on<1>(votes, products + i, totals.size(), intercept_rate, &totals[i]);
  }
}

}  // namespace
}  // namespace rosenblatt::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rosenblatt::simd {

HWY_EXPORT(sum_votes);

void count_votes(const VotedRule& rule, std::size_t k, const double* products,
                 std::span<double> totals) {
  HWY_DYNAMIC_DISPATCH(sum_votes)(rule.votes[k], products, rule.intercept ? rule.intercept_rate : 0,
                                  totals);
}

}  // namespace rosenblatt::simd
#endif
