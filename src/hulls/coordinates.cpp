// Products of many dense and sparse points, arranged to share loads and threads.
#include "hulls/coordinates.hpp"

#include <algorithm>
#include <array>

#include "base/buffer.hpp"
#include "hulls/arithmetic.hpp"
#include "hulls/budget.hpp"

namespace rosenblatt::hulls {
namespace {

template <class Real, class Value>
Real sparse_dot(const Coordinates& point, const Value* vector) {
  const auto& [values, indices] = point;
  std::array<Real, 4> sums{};
  std::size_t at = 0;
  for (; at + sums.size() <= values.size(); at += sums.size()) {
    for (std::size_t part = 0; part < sums.size(); ++part) {
      sums[part] += Real(vector[indices[at + part]]) * values[at + part];
    }
  }
  for (; at < values.size(); ++at) sums[0] += Real(vector[indices[at]]) * values[at];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// The positions of the dense points, with their values, and of the sparse ones.
struct ByStorage {
  explicit ByStorage(Points points) {
    values.reserve(points.size());
    dense.reserve(points.size());
    for (std::size_t at = 0; at < points.size(); ++at) {
      (points[at]->dense() ? dense : sparse).push_back(at);
      if (points[at]->dense()) values.push_back(points[at]->values.data());
    }
  }

  std::vector<std::size_t> dense;
  std::vector<const double*> values;
  std::vector<std::size_t> sparse;
};

/// Calls `work(first, part)` on a range of the points for each thread.
template <class Work>
void split_among_threads(Points points, std::size_t times, unsigned limit, Work work) {
  // Reading a value takes longer than to multiply by it several times.
  const std::size_t values = points.empty() ? 0 : points.size() * points.back()->values.size();
  const unsigned threads = threads_at_hand(values * (4 + times) / 16, limit);
  parallel_ranges(points.size(), threads, [&](std::size_t first, std::size_t end) {
    work(first, points.subspan(first, end - first));
  });
}

/// A few sparse points side by side, with a line for each dimension that any of them uses. One walk
/// over another point then gives its products with them all.
class SparseTable {
 public:
  SparseTable(Points points, std::vector<std::uint32_t>& places)
      : points_(points), width_(round_up(points.size(), 8)), places_(places) {
    std::uint32_t lines = 1;
    for (const Coordinates* point : points) {
      for (const std::uint32_t index : point->indices) {
        if (places[index] == 0) places[index] = lines++;
      }
    }
    values_.resize(lines * width_);
    for (std::size_t t = 0; t < points.size(); ++t) {
      const auto& [values, indices] = *points[t];
      for (std::size_t at = 0; at < indices.size(); ++at) {
        values_[(places[indices[at]] * width_) + t] = values[at];
      }
    }
  }

  ~SparseTable() {
    for (const Coordinates* point : points_) {
      for (const std::uint32_t index : point->indices) places_[index] = 0;
    }
  }
  SparseTable(const SparseTable&) = delete;
  SparseTable& operator=(const SparseTable&) = delete;

  /// Writes the products of the chosen others, which are sparse. A dense point here counts as 0.
  template <class Real>
  void multiply(Points others, std::span<const std::size_t> chosen, Real* out) const {
    std::vector<const double*> lines;
    std::vector<double> factors;
    std::vector<Real> sums;
    for (const std::size_t i : chosen) {
      const auto& [values, indices] = *others[i];
      lines.resize(std::max(lines.size(), values.size()));
      factors.resize(lines.size());
      std::size_t shared = 0;
      for (std::size_t at = 0; at < values.size(); ++at) {
        const std::uint32_t place = places_[indices[at]];
        lines[shared] = &values_[place * width_];
        factors[shared] = values[at];
        shared += place != 0 ? 1 : 0;
      }
      sums.assign(width_, Real());
      add_multiples(sums.data(), factors.data(), std::span(lines).first(shared), width_);
      std::copy_n(sums.begin(), points_.size(), out + (i * points_.size()));
    }
  }

 private:
  Points points_;
  std::size_t width_;
  std::vector<std::uint32_t>& places_;
  std::vector<double> values_;
};

}  // namespace

template <class Real>
std::vector<Real> dot_each(Points points, const std::vector<Real>& vector, unsigned threads) {
  std::vector<Real> products(points.size());
  split_among_threads(points, 1, threads, [&](std::size_t first, Points part) {
    // A dense point waits until there are enough to share the loads of `vector`.
    constexpr std::size_t batch = 32;
    std::array<const double*, batch> waiting;
    std::array<std::size_t, batch> positions;
    std::array<Real, batch> results;
    for (std::size_t at = 0, count = 0; at < part.size(); ++at) {
      if (part[at]->dense()) {
        waiting[count] = part[at]->values.data();
        positions[count++] = first + at;
      } else {
        products[first + at] = sparse_dot<Real>(*part[at], vector.data());
      }
      if (count < batch && at + 1 < part.size()) continue;
      inner_products(std::span(waiting).first(count), std::array{vector.data()}, vector.size(),
                     results.data());
      for (; count > 0; --count) products[positions[count - 1]] = results[count - 1];
    }
  });
  return products;
}

template <class Real>
std::vector<Real> dot_pairs(Points many, Points few, std::vector<std::uint32_t>& places,
                            unsigned threads) {
  std::vector<Real> products(many.size() * few.size());
  const ByStorage right(few);
  const SparseTable table(few, places);
  split_among_threads(many, few.size(), threads, [&](std::size_t first, Points part) {
    Real* const out = products.data() + (first * few.size());
    const ByStorage left(part);
    if (!right.sparse.empty()) table.multiply(part, left.sparse, out);
    for (const std::size_t i : left.sparse) {
      for (const std::size_t t : right.dense) {
        out[(i * few.size()) + t] = sparse_dot<Real>(*part[i], few[t]->values.data());
      }
    }
    std::vector<Real> dense(left.dense.size() * right.dense.size());
    inner_products(left.values, right.values, places.size(), dense.data());
    auto next = dense.begin();
    for (const std::size_t i : left.dense) {
      for (const std::size_t t : right.dense) out[(i * few.size()) + t] = *next++;
      for (const std::size_t t : right.sparse) {
        out[(i * few.size()) + t] = sparse_dot<Real>(*few[t], part[i]->values.data());
      }
    }
  });
  return products;
}

template <class Real>
void add_each(Points points, std::span<const Real> factors, std::vector<Real>& vector) {
  const ByStorage sorted(points);
  std::vector<Real> dense_factors;
  dense_factors.reserve(sorted.dense.size());
  for (const std::size_t i : sorted.dense) dense_factors.push_back(factors[i]);
  add_multiples(vector.data(), dense_factors.data(), sorted.values, vector.size());
  for (const std::size_t i : sorted.sparse) {
    const auto& [values, indices] = *points[i];
    const Real& factor = factors[i];
    for (std::size_t at = 0; at < values.size(); ++at) vector[indices[at]] += factor * values[at];
  }
}

template std::vector<double> dot_each(Points, const std::vector<double>&, unsigned);
template std::vector<BigFloat> dot_each(Points, const std::vector<BigFloat>&, unsigned);
template std::vector<double> dot_pairs(Points, Points, std::vector<std::uint32_t>&, unsigned);
template std::vector<BigFloat> dot_pairs(Points, Points, std::vector<std::uint32_t>&, unsigned);
template void add_each(Points, std::span<const double>, std::vector<double>&);
template void add_each(Points, std::span<const BigFloat>, std::vector<BigFloat>&);

}  // namespace rosenblatt::hulls
