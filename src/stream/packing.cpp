#include "stream/packing.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace rosenblatt {
namespace {

using Index = std::int32_t;

struct Shape {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t values = 0;
  std::size_t weights = 0;
  /// 0 or 1, in a full word, so that the shape has no padding of unknown content.
  std::size_t sparse = 0;

  void add(const Examples& examples) {
    rows += row_count(examples.data);
    columns = column_count(examples.data);
    values += value_count(examples.data);
    weights += examples.sample_weights.size();
    sparse = is_sparse(examples.data) ? 1 : 0;
  }
};

/// Where each array starts. The shape comes first.
struct Layout {
  explicit Layout(const Shape& shape) {
    const auto place = [this](std::size_t bytes) {
      return std::exchange(size, size + round_up(bytes, cache_line));
    };
    place(sizeof shape);
    values = place(shape.values * sizeof(double));
    indices = place(shape.sparse != 0 ? shape.values * sizeof(Index) : 0);
    starts = place(shape.sparse != 0 ? (shape.rows + 1) * sizeof(Index) : 0);
    labels = place(shape.rows * sizeof(ClassId));
    weights = place(shape.weights * sizeof(double));
  }

  std::size_t values = 0;
  std::size_t indices = 0;
  std::size_t starts = 0;
  std::size_t labels = 0;
  std::size_t weights = 0;
  std::size_t size = 0;
};

/// Appends pieces to the arrays of a packed run.
struct Cursor {
  double* values;
  Index* indices;
  Index* starts;
  Index entries = 0;

  template <class T>
  void append(const DenseView<T>& data) {
    for (std::size_t row = 0; row < data.rows; ++row) {
      values = std::copy_n(data.values + (row * data.stride), data.columns, values);
    }
  }

  template <class T, class From>
  void append(const CsrView<T, From>& data) {
    const From first = data.starts[0];
    const auto count = static_cast<Index>(data.starts[data.rows] - first);
    std::copy_n(data.values + first, count, values + entries);
    std::copy_n(data.indices + first, count, indices + entries);
    for (std::size_t row = 0; row <= data.rows; ++row) {
      starts[row] = entries + static_cast<Index>(data.starts[row] - first);
    }
    starts += data.rows;
    entries += count;
  }
};

}  // namespace

OwnedExamples OwnedExamples::of(Encoded encoded) {
  const auto kept = std::make_shared<const Encoded>(std::move(encoded));
  return {{kept->features.view(), kept->labels, kept->weights}, kept};
}

std::size_t packed_size(const Examples& examples) {
  Shape shape;
  shape.add(examples);
  return Layout(shape).size;
}

Buffer<std::byte> pack(std::span<const OwnedExamples> pieces) {
  Shape shape;
  for (const OwnedExamples& piece : pieces) shape.add(piece.examples);
  const Layout at(shape);
  Buffer<std::byte> bytes;
  bytes.resize(at.size);
  // The gaps between arrays reach the disk and the checksum too.
  for (const std::size_t end : {at.values, at.indices, at.starts, at.labels, at.weights, at.size}) {
    std::memset(&bytes[end - cache_line], 0, cache_line);
  }
  std::memcpy(bytes.data(), &shape, sizeof shape);
  Cursor cursor{reinterpret_cast<double*>(bytes.data() + at.values),
                reinterpret_cast<Index*>(bytes.data() + at.indices),
                reinterpret_cast<Index*>(bytes.data() + at.starts)};
  auto* labels = reinterpret_cast<ClassId*>(bytes.data() + at.labels);
  auto* weights = reinterpret_cast<double*>(bytes.data() + at.weights);
  for (const OwnedExamples& piece : pieces) {
    std::visit([&](const auto& data) { cursor.append(data); }, piece.examples.data);
    labels = std::ranges::copy(piece.examples.labels, labels).out;
    weights = std::ranges::copy(piece.examples.sample_weights, weights).out;
  }
  return bytes;
}

OwnedExamples unpack(std::shared_ptr<const std::byte> bytes) {
  const std::byte* const start = bytes.get();
  Shape shape;
  std::memcpy(&shape, start, sizeof shape);
  const Layout at(shape);
  const auto* const values = reinterpret_cast<const double*>(start + at.values);
  Examples examples{DenseView<double>{values, shape.rows, shape.columns},
                    {reinterpret_cast<const ClassId*>(start + at.labels), shape.rows},
                    {reinterpret_cast<const double*>(start + at.weights), shape.weights}};
  if (shape.sparse != 0) {
    examples.data = CsrView<double, Index>{
        values, reinterpret_cast<const Index*>(start + at.indices),
        reinterpret_cast<const Index*>(start + at.starts), shape.rows, shape.columns};
  }
  return {examples, std::move(bytes)};
}

OwnedExamples unpack(Buffer<std::byte> bytes) {
  const auto kept = std::make_shared<const Buffer<std::byte>>(std::move(bytes));
  return unpack(std::shared_ptr<const std::byte>(kept, kept->data()));
}

}  // namespace rosenblatt
