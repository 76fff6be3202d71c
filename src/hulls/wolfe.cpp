// The iterations of Wolfe's method, which wolfe.hpp states.
#include "hulls/wolfe.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <utility>

namespace rosenblatt::hulls {
namespace {

std::vector<const Coordinates*> points_of(std::span<const Vertex> vertices) {
  std::vector<const Coordinates*> points(vertices.size());
  std::ranges::transform(vertices, points.begin(), [](const Vertex& v) { return &v.coordinates; });
  return points;
}

}  // namespace

template <class Real>
Wolfe<Real>::Wolfe(const Embedding& embedding, const Combination& start, const Budget& budget)
    : budget_(budget),
      groups_(embedding.groups()),
      point_(embedding.dimension()),
      solved_(groups_ + 1),
      places_(point_.size()) {
  std::vector<Constraint> constraints(start.size());
  std::ranges::transform(start, constraints.begin(), &Term::constraint);
  std::vector<Vertex> vertices = embedding.vertices(constraints, budget.threads());
  vertex_size_ = 1;
  for (const Vertex& vertex : vertices) {
    const std::vector<double>& values = vertex.coordinates.values;
    vertex_size_ = std::max(vertex_size_, std::sqrt(inner_product(values, values)));
  }
  constexpr std::size_t batch = std::same_as<Real, double> ? 32 : 1;
  for (std::size_t first = 0; first < start.size(); first += batch) {
    if (budget.out_of_time() && has_every_group()) break;
    const auto part = std::span(vertices).subspan(first, std::min(batch, start.size() - first));
    gradient_.resize(members_.size());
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
std::vector<Vertex> Wolfe<Real>::advance(std::vector<Vertex> entering) {
  admit(std::move(entering), true);
  descend();
  return std::exchange(released_, {});
}

template <class Real>
void Wolfe<Real>::polish() {
  const double negligible = std::pow(roundoff<Real>, 0.85);
  for (std::size_t position = members_.size(); position-- > 0;) {
    if (members_[position].weight < negligible) remove(position);
  }
  rebuild_point<BigFloat>();
  advance({});
}

template <class Real>
std::vector<Real> Wolfe<Real>::shortfalls(std::span<const Vertex> vertices) const {
  Vector products = dot_each(points_of(vertices), point_, budget_.threads());
  for (std::size_t at = 0; at < products.size(); ++at) {
    products[at] = levels_[vertices[at].group] - products[at];
  }
  return products;
}

template <class Real>
std::vector<const Coordinates*> Wolfe<Real>::member_points() const {
  std::vector<const Coordinates*> points(members_.size());
  std::ranges::transform(members_, points.begin(),
                         [](const Member& member) { return &member.vertex.coordinates; });
  return points;
}

template <class Real>
auto Wolfe<Real>::products(std::span<const Vertex> entering) -> std::vector<Vector> {
  budget_.poll();
  const std::vector<const Coordinates*> few = points_of(entering);
  std::vector<const Coordinates*> all = member_points();
  all.insert(all.end(), few.begin(), few.end());
  const Vector pairs = dot_pairs<Real>(all, few, places_, budget_.threads());
  std::vector<Vector> rows(entering.size());
  for (std::size_t t = 0; t < rows.size(); ++t) {
    std::array<double, 2> group_terms{};
    group_terms[entering[t].group] = vertex_size_ * vertex_size_;
    rows[t].resize(members_.size() + t + 1);
    for (std::size_t at = 0; at < rows[t].size(); ++at) {
      const Vertex& other =
          at < members_.size() ? members_[at].vertex : entering[at - members_.size()];
      rows[t][at] = pairs[(at * rows.size()) + t] + group_terms[other.group];
    }
  }
  return rows;
}

template <class Real>
void Wolfe<Real>::admit(std::vector<Vertex> entering, bool first_must_enter) {
  const std::size_t count = entering.size();
  clear_ = false;
  std::vector<Vector> rows = products(entering);
  std::vector<Vector> among;
  for (Vector& row : rows) {
    among.emplace_back(row.begin() + static_cast<std::ptrdiff_t>(members_.size()), row.end());
    row.resize(members_.size());
  }
  rows.push_back(gradient_);
  const std::size_t work = rows.size() * members_.size() * members_.size() / 32;
  parallel_ranges(
      rows.size(), threads_at_hand(work, budget_.threads()),
      [&](std::size_t first, std::size_t end) { factor_.solve({&rows[first], end - first}); });
  const Vector shortfall = shortfalls(entering);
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
    extend(solved_.back(), -shortfall[t]);
    for (std::size_t u = t + 1; u < count; ++u) extend(rows[u], among[u][t]);
    factor_.append(row, diagonal);
    members_.push_back({std::move(entering[t])});
  }
}

template <class Real>
bool Wolfe<Real>::has_every_group() const {
  std::bitset<2> seen;
  for (const Member& member : members_) seen.set(member.vertex.group);
  return seen.count() == groups_;
}

template <class Real>
void Wolfe<Real>::descend() {
  while (true) {
    budget_.poll();
    project_gradient();
    Vector decrease = solved_.back();
    factor_.solve_transposed(decrease);

    // Go towards the nearest point of the affine hull, as far as the weights stay positive.
    Real step = 1.0;
    std::size_t blocking = members_.size();
    for (std::size_t at = 0; at < members_.size(); ++at) {
      if (decrease[at] > 0.0 && members_[at].weight <= step * decrease[at]) {
        step = members_[at].weight / decrease[at];
        blocking = at;
      }
    }
    for (std::size_t at = 0; at < members_.size(); ++at) {
      Member& member = members_[at];
      const Real lost = step * decrease[at];
      member.weight =
          std::max(member.weight + (std::exchange(member.remainder, Real()) - lost), Real());
      member.change -= lost;
    }
    if (blocking == members_.size()) break;
    for (Real& entry : solved_.back()) entry = entry * (1.0 - step);
    remove(blocking);
  }
  Vector changes(members_.size());
  std::ranges::transform(members_, changes.begin(),
                         [](Member& member) { return std::exchange(member.change, Real()); });
  add_each<Real>(member_points(), changes, point_);
  measure();
}

template <class Real>
void Wolfe<Real>::project_gradient() {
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
void Wolfe<Real>::remove(std::size_t position) {
  Member& member = members_[position];
  add_each<Real>(points_of({&member.vertex, 1}), {&member.change, 1}, point_);
  released_.push_back(std::move(member.vertex));
  members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(position));
  factor_.remove(position, solved_);
}

template <class Real>
template <class Sum>
void Wolfe<Real>::rebuild_point() {
  std::array<Sum, 2> totals{};
  for (const Member& member : members_) totals[member.vertex.group] += member.weight;
  std::vector<Sum> sum(point_.size());
  for (Member& member : members_) {
    budget_.poll();
    const Sum weight = member.weight / totals[member.vertex.group];
    add_each<Sum>(points_of({&member.vertex, 1}), {&weight, 1}, sum);
    member.weight = static_cast<Real>(weight);
    member.remainder = static_cast<Real>(weight - member.weight);
  }
  std::ranges::transform(sum, point_.begin(), [](const Sum& x) { return static_cast<Real>(x); });
  measure();
}

template <class Real>
void Wolfe<Real>::measure() {
  gradient_ = dot_each(member_points(), point_, budget_.threads());
  levels_ = {};
  std::array<Real, 2> totals{};
  for (std::size_t at = 0; at < members_.size(); ++at) {
    const Member& member = members_[at];
    levels_[member.vertex.group] += member.weight * gradient_[at];
    totals[member.vertex.group] += member.weight;
  }
  for (std::size_t g = 0; g < groups_; ++g) levels_[g] = levels_[g] / totals[g];
  drift_ = 0.0;
  for (std::size_t at = 0; at < members_.size(); ++at) {
    gradient_[at] -= levels_[members_[at].vertex.group];
    drift_ = std::max(drift_, abs(gradient_[at]));
  }
}

template class Wolfe<double>;
template class Wolfe<BigFloat>;

}  // namespace rosenblatt::hulls
