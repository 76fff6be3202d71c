// Wolfe's method (1976) for the point of least norm in a convex hull, or in the sum of two.
//
//   1. Take in a vertex a whose a . x is below that of the members. If there is none, x is nearest.
//   2. Move x towards the nearest point of the members' affine hull.
//   3. If a weight reaches 0 on the way, drop its vertex and go back to 2.
//
// With E marking each vertex's hull, A'A + c E'E is positive definite and is kept factorised. Step
// 2 is a Newton correction from freshly computed products a . x, so it also mends earlier rounding,
// and x stays accurate even when it is tiny beside the vertices.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "hulls/cholesky.hpp"
#include "hulls/embedding.hpp"

namespace rosenblatt::hulls {

/// The method's state: affinely independent vertices A, the members, with positive weights that add
/// up to 1 in each group, and the point x that they give.
template <class Real>
class Wolfe {
 public:
  struct Member {
    Vertex vertex;
    Real weight{};
    /// The part of `weight` that x does not reflect yet.
    Real change{};
    /// The part of x's weight that `weight` is too short to hold.
    Real remainder{};
  };

  /// `start` has a term in each group; those that depend on earlier ones are dropped, and so are
  /// those that there is no time for.
  Wolfe(const Embedding& embedding, const Combination& start, const Budget& budget);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::vector<Real>& point() const { return point_; }
  /// How many more vertices can be independent. It keeps a witness to d + 2 rows.
  [[nodiscard]] std::size_t room() const { return point_.size() + groups_ - members_.size(); }
  /// The size of a typical vertex, and so of the rounding in x.
  [[nodiscard]] double vertex_size() const { return vertex_size_; }
  /// a . x, which is the same for all members of a group, but for `drift`.
  [[nodiscard]] const std::array<Real, 2>& levels() const { return levels_; }
  [[nodiscard]] const Real& drift() const { return drift_; }
  /// Whether the last iteration took in a vertex that rounding did not hide in the members' span.
  [[nodiscard]] bool last_entry_was_clear() const { return clear_; }
  /// How far each a . x falls short of its group's level. A vertex with a shortfall leads nearer.
  [[nodiscard]] std::vector<Real> shortfalls(std::span<const Vertex> vertices) const;

  /// Takes in vertices, best first, and moves to the nearest point of a face of the larger hull.
  /// Returns the members that this leaves without weight, and any that were not taken.
  std::vector<Vertex> advance(std::vector<Vertex> entering);
  /// Drops weights that are only rounding, and corrects the rest to their last digit.
  void polish();

 private:
  using Vector = std::vector<Real>;

  void admit(std::vector<Vertex> entering, bool first_must_enter);
  /// The entries that `entering` adds to the matrix: for each, those with the members, and then
  /// those with itself and the ones before it.
  std::vector<Vector> products(std::span<const Vertex> entering);
  [[nodiscard]] std::vector<const Coordinates*> member_points() const;
  [[nodiscard]] bool has_every_group() const;
  void descend();
  /// Leaves in the gradient only what a move that keeps each group's sum can use.
  void project_gradient();
  void remove(std::size_t position);
  /// Makes each group's weights add up to 1, and works x out afresh, in `Sum`.
  template <class Sum>
  void rebuild_point();
  void measure();

  const Budget& budget_;
  std::size_t groups_;
  double vertex_size_ = 0;
  std::vector<Member> members_;
  std::vector<Vertex> released_;
  Vector point_;
  Cholesky<Real> factor_;
  /// inverse(L) times each row of E, and last inverse(L) times the gradient.
  std::vector<Vector> solved_;
  /// The members' a . x less their level.
  Vector gradient_;
  std::array<Real, 2> levels_{};
  Real drift_{};
  bool clear_ = false;
  /// For `dot_pairs`.
  std::vector<std::uint32_t> places_;
};

}  // namespace rosenblatt::hulls
