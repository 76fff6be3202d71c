#include "rosenblatt/scan.hpp"

#include <array>
#include <utility>

#include "features/fit_schema.hpp"
#include "features/short_decimals.hpp"

namespace rosenblatt {
namespace {

/// All but the values.
template <class Visit>
void for_each_array(ParsedRows& rows, Visit visit) {
  visit(rows.indices);
  visit(rows.starts);
  visit(rows.labels);
  visit(rows.weights);
}

/// Comes before the arrays of a saved batch. Full words leave no padding of unknown content.
struct Heading {
  std::uint64_t count, width, sparse, plain;
  /// If not 0, the values are saved as `simd::to_wholes` makes them.
  double scale;
  std::uint64_t values;
  std::array<std::uint64_t, 4> sizes;
};

/// The power of ten that makes all values whole, or 0.
double make_whole(std::span<const double> values, GrowingArray<float>& wholes) {
  constexpr int most_decimals = 9;
  wholes.resize(values.size());
  double scale = 1;
  for (int decimals = 0; decimals <= most_decimals; ++decimals, scale *= 10) {
    if (simd::to_wholes(values, scale, wholes.data())) return scale;
  }
  return 0;
}

/// Training on a few huge indices as they are would take memory by their size.
bool can_be_provisional(const ParsedRows& rows) {
  constexpr std::size_t cheap_width = std::size_t{1} << 18U;
  constexpr std::size_t widest = std::size_t{1} << 26U;
  return rows.plain && (!rows.sparse || rows.width <= cheap_width ||
                        rows.width <= std::min(widest, 4096 * rows.indices.size()));
}

}  // namespace

std::size_t Batch::rows() const { return rows_->count; }

std::optional<Provisional> Batch::provisional() const {
  if (!can_be_provisional(*rows_)) return std::nullopt;
  return Provisional{view_of(*rows_, rows_->width), rows_->labels.span(), rows_->weights.span(),
                     spellings_};
}

std::size_t Batch::bytes() const {
  std::size_t sum = rows_->values.span().size_bytes();
  for_each_array(*rows_, [&sum](const auto& array) { sum += array.span().size_bytes(); });
  return sum;
}

void Batch::save(const std::function<void(std::span<const std::byte>)>& write) const {
  GrowingArray<float> wholes;
  Heading heading{rows_->count,
                  rows_->width,
                  std::uint64_t{rows_->sparse},
                  std::uint64_t{rows_->plain},
                  make_whole(rows_->values.span(), wholes),
                  rows_->values.size()};
  std::size_t next = 0;
  for_each_array(*rows_, [&](const auto& array) { heading.sizes[next++] = array.size(); });
  write(std::as_bytes(std::span(&heading, 1)));
  const auto write_array = [&](const auto& array) {
    if (array.size() > 0) write(std::as_bytes(array.span()));
  };
  heading.scale != 0 ? write_array(wholes) : write_array(rows_->values);
  for_each_array(*rows_, write_array);
}

Batch Batch::load(const std::function<void(std::span<std::byte>)>& read) {
  Heading heading{};
  read(std::as_writable_bytes(std::span(&heading, 1)));
  auto rows = std::make_shared<ParsedRows>();
  static_cast<RowShape&>(*rows) = {heading.count, heading.width, heading.sparse != 0,
                                   heading.plain != 0};
  const auto read_array = [&](auto& array, std::size_t size) {
    array.resize(size);
    if (size > 0) read(std::as_writable_bytes(array.span()));
  };
  if (heading.scale != 0) {
    GrowingArray<float> wholes;
    read_array(wholes, heading.values);
    rows->values.resize(heading.values);
    simd::from_wholes(wholes.span(), heading.scale, rows->values.data());
  } else {
    read_array(rows->values, heading.values);
  }
  std::size_t next = 0;
  for_each_array(*rows, [&](auto& array) { read_array(array, heading.sizes[next++]); });
  return Batch(std::move(rows));
}

struct Scan::State {
  Fitted fitted;
  Classes classes;
  bool encodes_as_parsed = true;
};

Scan::Scan(const Files& files, const ReadOptions& options, const std::function<void(Batch)>& take,
           Observer* observer, const std::function<void()>& chore)
    : state_(std::make_unique<State>()) {
  TableProfile profile;
  RowShape shape;
  const auto hand_over = [&](const Chunk& chunk) {
    if (chunk.rows.count == 0) return;
    auto rows = std::make_shared<ParsedRows>();
    rows->append(chunk.rows);
    shape = static_cast<const RowShape&>(*rows);
    state_->encodes_as_parsed = state_->encodes_as_parsed && can_be_provisional(*rows);
    take(Batch(std::move(rows), profile.labels.spellings()));
  };
  profile.read(files, options, observer, hand_over, chore);
  state_->fitted = fit_schema(profile, profile.totals);
  state_->classes = std::move(profile.classes);
  state_->encodes_as_parsed = state_->encodes_as_parsed && state_->fitted.encoder.keeps(shape);
}

Scan::Scan(Scan&& other) noexcept = default;
Scan& Scan::operator=(Scan&& other) noexcept = default;
Scan::~Scan() = default;

const Schema& Scan::schema() const { return state_->fitted.encoder.schema; }
const std::vector<std::string>& Scan::classes() const { return state_->classes.names; }
const Notes& Scan::notes() const { return state_->fitted.notes; }
bool Scan::encodes_as_parsed() const { return state_->encodes_as_parsed; }
std::span<const ClassId> Scan::class_of_spelling() const { return state_->classes.of_spelling; }

Encoded Scan::encode(Batch batch) const {
  const std::span<const double> weights = batch.rows_->weights.span();
  Encoded encoded{
      {}, state_->classes.ids(batch.rows_->labels.span()), {weights.begin(), weights.end()}};
  encoded.features = state_->fitted.encoder.encode(std::move(batch.rows_));
  return encoded;
}

}  // namespace rosenblatt
