#include "geometry/corral.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace rosenblatt::geometry {

template <class Real>
Corral<Real>::Corral(const Frame& frame, const Combination& start, const Budget& budget)
    : groups_(frame.groups()),
      point_(frame.dimension()),
      solved_(groups_ + 1),
      scratch_(frame.dimension()) {
  std::vector<Vertex> vertices;
  reach_ = 1;
  for (const Term& term : start) {
    const auto& values = vertices.emplace_back(frame.vertex(term.constraint)).coordinates.values;
    reach_ = std::max(reach_, std::sqrt(inner_product(values, values)));
  }
  constexpr std::size_t batch = std::same_as<Real, double> ? 16 : 1;
  for (std::size_t first = 0; first < start.size(); first += batch) {
    budget.poll();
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
void Corral<Real>::admit(std::vector<Vertex> entering, bool first_must_enter) {
  const double group_term = reach_ * reach_;
  const auto product = [&](const Vertex& a, const Vertex& scattered) {
    return a.coordinates.dot(scratch_) + (a.group == scattered.group ? group_term : 0.0);
  };
  // Row t of the factor starts as the products of entering vertex t with all before it.
  const std::size_t count = entering.size();
  clear_ = false;
  std::vector<Vector> rows(count);
  std::vector<Vector> among(count);
  for (std::size_t t = 0; t < count; ++t) {
    entering[t].coordinates.add_to(scratch_, Real(1.0));
    rows[t].reserve(members_.size() + t);
    for (const Member& member : members_) rows[t].push_back(product(member.vertex, entering[t]));
    for (std::size_t u = 0; u <= t; ++u) among[t].push_back(product(entering[u], entering[t]));
    entering[t].coordinates.add_to(scratch_, Real(-1.0));
  }
  rows.push_back(slope_);
  factor_.solve(rows);
  solved_.back() = std::move(rows.back());

  for (std::size_t t = 0; t < count; ++t) {
    const Vector& row = rows[t];
    const Real square = among[t][t] - inner_product(row, row);
    const Real noise = among[t][t] * (8 * roundoff<Real>);
    // The best vertex is independent of the members in exact arithmetic; the others need not be.
    const bool clear = square > noise * (t == 0 && first_must_enter ? 4.0 : 1e3);
    if (t == 0) clear_ = clear;
    if (!clear && !(t == 0 && first_must_enter)) {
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
void Corral<Real>::descend() {
  while (true) {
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
      const Real lost = step * loss[at];
      members_[at].weight = std::max(members_[at].weight - lost, Real());
      members_[at].change -= lost;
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
    const Sum weight = member.weight / totals[member.vertex.group];
    member.vertex.coordinates.add_to(sum, weight);
    // The sum is that of the exact share, so the next correction is relative to it.
    member.weight = static_cast<Real>(weight);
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
