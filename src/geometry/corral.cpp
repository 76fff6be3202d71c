#include "geometry/corral.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <utility>

namespace rosenblatt::geometry {
namespace {

/// About half of a core's own cache.
constexpr std::size_t scratch_bytes = 400'000;

}  // namespace

template <class Real>
Corral<Real>::Corral(const Frame& frame, const Combination& start, const Budget& budget)
    : budget_(budget),
      groups_(frame.groups()),
      point_(frame.dimension()),
      solved_(groups_ + 1),
      scratch_(std::clamp<std::size_t>(scratch_bytes / sizeof(Real) / (point_.size() + 1), 1, 16),
               point_) {
  std::vector<Vertex> vertices;
  reach_ = 1;
  for (const Term& term : start) {
    const auto& values = vertices.emplace_back(frame.vertex(term.constraint)).coordinates.values;
    reach_ = std::max(reach_, std::sqrt(inner_product(values, values)));
  }
  constexpr std::size_t batch = std::same_as<Real, double> ? 16 : 1;
  for (std::size_t first = 0; first < start.size(); first += batch) {
    if (budget.out_of_time() && has_every_group()) break;
    const auto part = std::span(vertices).subspan(first, std::min(batch, start.size() - first));
    slope_.resize(members_.size());
    admit({std::make_move_iterator(part.begin()), std::make_move_iterator(part.end())}, false);
  }
  auto term = start.begin();
  for (Member& member : members_) {
    term = std::ranges::find(term, start.end(), member.vertex.constraint, &Term::constraint);
    member.weight = static_cast<Real>(term->weight);
  }
  released_.clear();
  rebuild_point<Real>();
}

template <class Real>
std::vector<Vertex> Corral<Real>::advance(std::vector<Vertex> entering) {
  admit(std::move(entering), true);
  descend();
  return std::exchange(released_, {});
}

template <class Real>
void Corral<Real>::polish() {
  const double negligible = std::pow(roundoff<Real>, 0.85);
  for (std::size_t position = members_.size(); position-- > 0;) {
    if (members_[position].weight < negligible) remove(position);
  }
  rebuild_point<Wide>();
  advance({});
}

template <class Real>
auto Corral<Real>::products(std::span<const Vertex> entering) -> std::vector<Vector> {
  std::vector<Vector> rows(entering.size());
  // Several at once, so that each member is fetched from memory less often.
  for (std::size_t first = 0; first < entering.size(); first += scratch_.size()) {
    budget_.poll();
    const std::size_t last = std::min(first + scratch_.size(), entering.size());
    const auto add_products = [&](const Vertex& other, std::size_t from) {
      for (std::size_t t = std::max(first, from); t < last; ++t) {
        const double group_term = other.group == entering[t].group ? reach_ * reach_ : 0;
        rows[t].push_back(other.coordinates.dot(scratch_[t - first]) + group_term);
      }
    };
    for (std::size_t t = first; t < last; ++t) {
      rows[t].reserve(members_.size() + t + 1);
      entering[t].coordinates.add_to(scratch_[t - first], Real(1.0));
    }
    for (const Member& member : members_) add_products(member.vertex, 0);
    for (std::size_t u = 0; u < last; ++u) add_products(entering[u], u);
    for (std::size_t t = first; t < last; ++t) {
      entering[t].coordinates.add_to(scratch_[t - first], Real(-1.0));
    }
  }
  return rows;
}

template <class Real>
void Corral<Real>::admit(std::vector<Vertex> entering, bool first_must_enter) {
  const std::size_t count = entering.size();
  clear_ = false;
  std::vector<Vector> rows = products(entering);
  std::vector<Vector> among;
  for (Vector& row : rows) {
    among.emplace_back(row.begin() + static_cast<std::ptrdiff_t>(members_.size()), row.end());
    row.resize(members_.size());
  }
  rows.push_back(slope_);
  factor_.solve(rows);
  solved_.back() = std::move(rows.back());

  for (std::size_t t = 0; t < count; ++t) {
    const Vector& row = rows[t];
    const Real square = among[t][t] - inner_product(row, row);
    const Real noise = among[t][t] * (8 * roundoff<Real>);
    // The best vertex is independent of the members in exact arithmetic; the others need not be.
    const bool forced = t == 0 && first_must_enter;
    const bool clear = square > noise * (forced ? 4.0 : 1e3);
    if (t == 0) clear_ = clear;
    if (room() == 0 || (!clear && !forced)) {
      released_.push_back(std::move(entering[t]));
      continue;
    }
    const Real diagonal = sqrt(std::max(square, noise));
    const auto extend = [&](Vector& solved, const Real& entry) {
      solved.push_back((entry - inner_product(row, solved)) / diagonal);
    };
    for (std::size_t g = 0; g < groups_; ++g) extend(solved_[g], entering[t].group == g ? 1 : 0);
    extend(solved_.back(), -shortfall(entering[t]));
    for (std::size_t u = t + 1; u < count; ++u) extend(rows[u], among[u][t]);
    factor_.append(row, diagonal);
    members_.push_back({std::move(entering[t])});
  }
}

template <class Real>
bool Corral<Real>::has_every_group() const {
  std::bitset<2> seen;
  for (const Member& member : members_) seen.set(member.vertex.group);
  return seen.count() == groups_;
}

template <class Real>
void Corral<Real>::descend() {
  while (true) {
    budget_.poll();
    project_slope();
    Vector loss = solved_.back();
    factor_.solve_transposed(loss);

    // Go towards the nearest point of the affine hull, as far as the weights stay positive.
    Real step = 1.0;
    std::size_t blocking = members_.size();
    for (std::size_t at = 0; at < members_.size(); ++at) {
      if (loss[at] > 0.0 && members_[at].weight <= step * loss[at]) {
        step = members_[at].weight / loss[at];
        blocking = at;
      }
    }
    for (std::size_t at = 0; at < members_.size(); ++at) {
      Member& member = members_[at];
      const Real lost = step * loss[at];
      member.weight =
          std::max(member.weight + (std::exchange(member.remainder, Real()) - lost), Real());
      member.change -= lost;
    }
    if (blocking == members_.size()) break;
    for (Real& entry : solved_.back()) entry = entry * (1.0 - step);
    remove(blocking);
  }
  for (Member& member : members_) {
    member.vertex.coordinates.add_to(point_, std::exchange(member.change, Real()));
  }
  measure();
}

template <class Real>
void Corral<Real>::project_slope() {
  const auto take_out = [](Vector& from, const Vector& along) {
    const Real share = inner_product(from, along) / inner_product(along, along);
    add_multiple(from.data(), -share, along.data(), from.size());
  };
  take_out(solved_.back(), solved_[0]);
  if (groups_ == 1) return;
  Vector second = solved_[1];
  take_out(second, solved_[0]);
  take_out(solved_.back(), second);
}

template <class Real>
void Corral<Real>::remove(std::size_t position) {
  Member& member = members_[position];
  member.vertex.coordinates.add_to(point_, member.change);
  released_.push_back(std::move(member.vertex));
  members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(position));
  factor_.remove(position, solved_);
}

template <class Real>
template <class Sum>
void Corral<Real>::rebuild_point() {
  std::array<Sum, 2> totals{};
  for (const Member& member : members_) totals[member.vertex.group] += member.weight;
  std::vector<Sum> sum(point_.size());
  for (Member& member : members_) {
    budget_.poll();
    const Sum weight = member.weight / totals[member.vertex.group];
    member.vertex.coordinates.add_to(sum, weight);
    member.weight = static_cast<Real>(weight);
    member.remainder = static_cast<Real>(weight - member.weight);
  }
  std::ranges::transform(sum, point_.begin(), [](const Sum& x) { return static_cast<Real>(x); });
  measure();
}

template <class Real>
void Corral<Real>::measure() {
  slope_.clear();
  levels_ = {};
  std::array<Real, 2> totals{};
  for (const Member& member : members_) {
    slope_.push_back(member.vertex.coordinates.dot(point_));
    levels_[member.vertex.group] += member.weight * slope_.back();
    totals[member.vertex.group] += member.weight;
  }
  for (std::size_t g = 0; g < groups_; ++g) levels_[g] = levels_[g] / totals[g];
  drift_ = 0.0;
  for (std::size_t at = 0; at < members_.size(); ++at) {
    slope_[at] -= levels_[members_[at].vertex.group];
    drift_ = std::max(drift_, abs(slope_[at]));
  }
}

template class Corral<double>;
template class Corral<Wide>;

}  // namespace rosenblatt::geometry
