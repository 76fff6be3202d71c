#include "workflow/stream/packing.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "base/buffer.hpp"
#include "features/encode.hpp"

namespace rosenblatt {
namespace {

using Index = std::int32_t;

/// The arrays of some rows. Dense rows have no starts.
struct Arrays {
  std::size_t columns = 0;
  std::span<const double> values;
  std::span<const Index> indices;
  std::span<const Index> starts;
  std::span<const ClassId> labels;
  std::span<const double> weights;

  static Arrays of(const Examples& examples) {
    const DataView& data = examples.data;
    Arrays arrays{column_count(data), {}, {}, {}, examples.labels, examples.sample_weights};
    if (const auto* sparse = std::get_if<CsrView<double, Index>>(&data)) {
      arrays.values = {sparse->values, value_count(data)};
      arrays.indices = {sparse->indices, value_count(data)};
      arrays.starts = {sparse->starts, sparse->rows + 1};
    } else {
      arrays.values = {std::get<DenseView<double>>(data).values, value_count(data)};
    }
    return arrays;
  }

  template <class Visit>
  void for_each(Visit visit) {
    visit(values);
    visit(indices);
    visit(starts);
    visit(labels);
    visit(weights);
  }
};

/// Comes first: the columns, and the length of each array.
using Sizes = std::array<std::size_t, cache_line / sizeof(std::size_t)>;

}  // namespace

OwnedExamples OwnedExamples::of(Encoded encoded) {
  const auto kept = std::make_shared<const Encoded>(std::move(encoded));
  return {{kept->features.view(), kept->labels, kept->weights}, kept};
}

void JoinedExamples::add(const Examples& piece) {
  const Arrays more = Arrays::of(piece);
  rows_.append_starts(more.starts);
  rows_.values.append(more.values);
  rows_.indices.append(
      {reinterpret_cast<const std::uint32_t*>(more.indices.data()), more.indices.size()});
  rows_.labels.append(more.labels);
  rows_.weights.append(more.weights);
  static_cast<RowShape&>(rows_) = {rows_.labels.size(), more.columns, !more.starts.empty()};
}

Examples JoinedExamples::examples() const {
  return {view_of(rows_, rows_.width), rows_.labels.span(), rows_.weights.span()};
}

std::size_t packed_size(const Examples& examples) {
  std::size_t size = 0;
  pack(examples, [&size](std::span<const std::byte> bytes) { size += bytes.size(); });
  return size;
}

void pack(const Examples& examples, const std::function<void(std::span<const std::byte>)>& write) {
  Arrays arrays = Arrays::of(examples);
  Sizes sizes{arrays.columns};
  std::size_t next = 1;
  arrays.for_each([&](auto array) { sizes[next++] = array.size(); });
  write(std::as_bytes(std::span(sizes)));
  arrays.for_each([&](auto array) {
    static constexpr std::array<std::byte, cache_line> gap{};
    write(std::as_bytes(array));
    write({gap.data(), round_up(array.size_bytes(), cache_line) - array.size_bytes()});
  });
}

OwnedExamples unpack(std::shared_ptr<const std::byte> bytes) {
  Sizes sizes;
  std::memcpy(sizes.data(), bytes.get(), sizeof sizes);
  Arrays arrays{sizes[0]};
  const std::byte* at = bytes.get() + sizeof sizes;
  std::size_t next = 1;
  arrays.for_each([&]<class T>(std::span<T>& array) {
    array = {reinterpret_cast<T*>(at), sizes[next++]};
    at += round_up(array.size_bytes(), cache_line);
  });
  const std::size_t rows = arrays.labels.size();
  Examples examples{DenseView<double>{arrays.values.data(), rows, arrays.columns}, arrays.labels,
                    arrays.weights};
  if (!arrays.starts.empty()) {
    examples.data = CsrView<double, Index>{arrays.values.data(), arrays.indices.data(),
                                           arrays.starts.data(), rows, arrays.columns};
  }
  return {examples, std::move(bytes)};
}

}  // namespace rosenblatt
