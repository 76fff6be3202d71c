// Finds the nearest point among many rows, by running Wolfe's method on a few at a time.
//
//   minimise |x|^2 over x = sum of weight_i a_i, with weights >= 0 that add up to 1 in each hull
//
// Solve on a small pool of vertices; scan the rows for those with a . x least; refill the pool with
// them; stop when the scan finds none that would bring x nearer.
#include "hulls/search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

#include "hulls/wolfe.hpp"

namespace rosenblatt::hulls {
namespace {

using End = SearchResult::End;

/// A lead this far below 1 counts as a violation.
constexpr double tolerance = 1e-10;
/// Iterations in a row that make no clear progress, after which the precision is taken to have run
/// out.
constexpr int most_idle_iterations = 30;

template <class Real>
bool fits(std::size_t members, const Budget& budget) {
  return budget.allows_bytes(members * members / 2 * sizeof(Real));
}

/// Wolfe's method on a small pool of vertices, which scans of the rows refill with those that the
/// present rule serves worst. So most rows are only ever read, and only a few times.
template <class Real>
class Search {
 public:
  Search(const Embedding& embedding, const Combination& start, const Budget& budget)
      : embedding_(embedding), budget_(budget), wolfe_(embedding, start, budget) {}

  End converge() {
    End end = solve_pool();
    while (end == End::nearest) {
      const std::size_t admitted_before = admitted_;
      if (!refill_pool()) break;
      end = solve_pool();
      if (admitted_ == admitted_before) break;
    }
    return end == End::nearest && noise() > square_ * 1e-8 ? End::stalled : end;
  }

  SearchResult run() {
    const End end = converge();
    if (end == End::origin) {
      wolfe_.polish();
      wolfe_.polish();
    }
    SearchResult search_result{end};
    for (const auto& member : wolfe_.members()) {
      if (member.weight > 0.0)
        search_result.combination.push_back({member.vertex.constraint, member.weight});
    }
    if (end != End::origin) search_result.rule = embedding_.rule(wolfe_.point(), wolfe_.levels());
    return search_result;
  }

 private:
  /// The rounding in a . x.
  [[nodiscard]] Real noise() const {
    return sqrt(square_) * (8 * roundoff<Real> * wolfe_.vertex_size());
  }

  End solve_pool() {
    const double origin = 64 * roundoff<Real> * wolfe_.vertex_size();
    while (++idle_ < most_idle_iterations) {
      const std::size_t size = wolfe_.members().size();
      budget_.progress("Searching, rows tried", admitted_);
      square_ = inner_product(wolfe_.point(), wolfe_.point());
      if (square_ <= origin * origin) return End::origin;
      if (budget_.out_of_time()) return End::out_of_time;
      if (!fits<Real>(size, budget_)) return End::out_of_memory;
      if (square_ < least_square_ && wolfe_.last_entry_was_clear()) {
        least_square_ = square_;
        idle_ = 0;
      }

      const Real threshold = std::max(square_ * (tolerance / 100), noise());
      std::vector<Vertex> entering = take_best(std::max(threshold, wolfe_.drift() * 4.0));
      if (entering.empty() && wolfe_.drift() <= threshold) return End::nearest;
      admitted_ += entering.size();
      for (Vertex& vertex : wolfe_.advance(std::move(entering))) pool_.push_back(std::move(vertex));
    }
    return End::stalled;
  }

  /// Takes from the pool the few vertices of greatest shortfall above `threshold`, best first.
  std::vector<Vertex> take_best(const Real& threshold) {
    std::vector<std::pair<double, std::size_t>> ranking;
    const std::vector<Real> shortfalls = wolfe_.shortfalls(pool_);
    ranking.reserve(pool_.size());
    for (std::size_t at = 0; at < pool_.size(); ++at) {
      if (shortfalls[at] > threshold)
        ranking.emplace_back(-static_cast<double>(shortfalls[at]), at);
    }
    const std::size_t size = wolfe_.members().size();

    const std::size_t count =
        std::min({ranking.size(), wolfe_.room(), 1 + (size / 12), std::size_t{32}});
    const auto chosen = std::span(ranking).first(count);
    std::ranges::partial_sort(ranking, ranking.begin() + static_cast<std::ptrdiff_t>(count));

    std::vector<Vertex> best;
    for (const auto& [rank, at] : chosen) best.push_back(std::move(pool_[at]));
    std::ranges::sort(chosen, std::greater{}, [](const auto& item) { return item.second; });
    for (const auto& [rank, at] : chosen) {
      std::swap(pool_[at], pool_.back());
      pool_.pop_back();
    }
    return best;
  }

  /// Each iteration reads the whole pool, and each refill up to all the rows: this balances the
  /// two.
  [[nodiscard]] std::size_t pool_size() const {
    const auto rows = static_cast<double>(embedding_.problem().points.size());
    return 32 + static_cast<std::size_t>(3 * std::sqrt(rows)) + (3 * wolfe_.members().size());
  }

  /// Fills the pool with the constraints of least lead. Returns whether any is violated.
  bool refill_pool() {
    const Problem& problem = embedding_.problem();
    const LinearRule rule = embedding_.rule(wolfe_.point(), wolfe_.levels());
    const double error = problem.lead_error(rule);
    if (!std::isfinite(error)) return false;

    const std::size_t wanted = pool_size();
    const Real half_gap = square_ / static_cast<double>(embedding_.groups());
    std::vector<Lead> leads;
    double cutoff = std::numeric_limits<double>::infinity();
    const auto keep_least = [&] {
      if (leads.size() <= wanted) return;
      std::ranges::nth_element(leads, leads.begin() + static_cast<std::ptrdiff_t>(wanted));
      cutoff = leads[wanted].value + error;
      leads.resize(wanted);
    };
    std::size_t violated = 0;
    const auto consider = [&](Lead lead) {
      if (std::abs(lead.value - (1 - tolerance)) < error) {
        budget_.poll();
        const Real shortfall = wolfe_.shortfalls(std::array{embedding_.vertex(lead.constraint)})[0];
        lead.value = static_cast<double>(1.0 - (shortfall / half_gap));
      }
      violated += lead.value < 1 - tolerance ? 1 : 0;
      leads.push_back(lead);
      if (leads.size() == 2 * wanted) keep_least();
    };
    // Enough violations end a scan early; the next goes on from there.
    for (std::size_t left = problem.points.slices(); left > 0 && violated < wanted; --left) {
      problem.leads_below(cutoff, rule, next_slice_, budget_, consider);
      next_slice_ = (next_slice_ + 1) % problem.points.slices();
    }
    keep_least();
    if (violated > 0) fill_pool(std::move(leads));
    return violated > 0;
  }

  void fill_pool(std::vector<Lead> leads) {
    std::vector<Constraint> held;
    for (const auto& member : wolfe_.members()) held.push_back(member.vertex.constraint);
    std::ranges::sort(held);
    std::ranges::sort(leads, {}, &Lead::constraint);
    const auto constraint_of = [](const Vertex& vertex) { return vertex.constraint; };
    std::vector<Vertex> earlier = std::exchange(pool_, {});
    std::ranges::sort(earlier, {}, constraint_of);
    std::vector<Constraint> missing;
    auto next = earlier.begin();
    for (const auto& [value, constraint] : leads) {
      if (std::ranges::binary_search(held, constraint)) continue;
      while (next != earlier.end() && next->constraint < constraint) ++next;
      if (next != earlier.end() && next->constraint == constraint) {
        pool_.push_back(std::move(*next));
      } else {
        missing.push_back(constraint);
      }
    }
    earlier.clear();
    std::ranges::move(embedding_.vertices(missing, budget_.threads()), std::back_inserter(pool_));
  }

  const Embedding& embedding_;
  const Budget& budget_;
  Wolfe<Real> wolfe_;
  std::vector<Vertex> pool_;
  /// x . x
  Real square_{};
  Real least_square_ = std::numeric_limits<double>::infinity();
  int idle_ = 0;
  std::size_t admitted_ = 0;
  std::size_t next_slice_ = 0;
};

/// The first row, and the first on the other side.
Combination first_rows(const Problem& problem) {
  const PointSet& points = problem.points;
  const RowIndex first = points.row(0);
  if (problem.joint()) return {{{first, points.label(first) == 0 ? 1 : 0}, 1}};
  std::size_t other = 1;
  while (problem.is_positive(points.row(other)) == problem.is_positive(first)) ++other;
  return {{{first}, 1}, {{points.row(other)}, 1}};
}

}  // namespace

// The hulls meet if the origin lies in their difference.
bool hulls_meet(const DenseView<double>& rows, std::span<const ClassId> labels) {
  const auto positives = std::ranges::count(labels, 1);
  if (positives == 0 || positives == std::ssize(labels)) return false;
  const Budget budget({.threads = 1}, nullptr);
  const PointSet points({rows, labels}, 2, budget);
  const Problem problem{points};
  const Embedding embedding(problem, Embedding::Metric::range);
  return Search<double>(embedding, first_rows(problem), budget).converge() == End::origin;
}

SearchResult search(const Embedding& embedding, Precision precision, const Combination& start,
                    const Budget& budget) {
  const Combination terms = start.empty() ? first_rows(embedding.problem()) : start;
  if (precision == Precision::doubles) return Search<double>(embedding, terms, budget).run();
  if (!fits<BigFloat>(terms.size(), budget)) return {End::out_of_memory, terms};
  return Search<BigFloat>(embedding, terms, budget).run();
}

}  // namespace rosenblatt::hulls
