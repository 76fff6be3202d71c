#include "rosenblatt/scan.hpp"

#include <array>
#include <utility>

#include "table/fit.hpp"

namespace rosenblatt {
namespace {

template <class Visit>
void for_each_array(ParsedRows& rows, Visit visit) {
  visit(rows.values);
  visit(rows.indices);
  visit(rows.starts);
  visit(rows.labels);
  visit(rows.weights);
}

/// Comes before the arrays of a saved batch.
using Sizes = std::array<std::uint64_t, 9>;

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

void Batch::save(const std::function<void(std::span<const std::byte>)>& write) const {
  Sizes sizes{rows_->count, rows_->width, std::uint64_t{rows_->sparse},
              std::uint64_t{rows_->plain}};
  std::size_t next = 4;
  for_each_array(*rows_, [&](const auto& array) { sizes[next++] = array.size(); });
  write(std::as_bytes(std::span(sizes)));
  for_each_array(*rows_, [&](const auto& array) {
    if (array.size() > 0) write(std::as_bytes(array.span()));
  });
}

Batch Batch::load(const std::function<void(std::span<std::byte>)>& read) {
  Sizes sizes{};
  read(std::as_writable_bytes(std::span(sizes)));
  auto rows = std::make_shared<ParsedRows>();
  static_cast<RowShape&>(*rows) = {sizes[0], sizes[1], sizes[2] != 0, sizes[3] != 0};
  std::size_t next = 4;
  for_each_array(*rows, [&](auto& array) {
    array.resize(sizes[next++]);
    if (array.size() > 0) read(std::as_writable_bytes(array.span()));
  });
  return Batch(std::move(rows));
}

struct Scan::State {
  Fitted fitted;
  Classes classes;
  bool encodes_as_parsed = true;
};

Scan::Scan(const Files& files, const ReadOptions& options, const std::function<void(Batch)>& take,
           Observer* observer)
    : state_(std::make_unique<State>()) {
  Survey survey;
  RowShape shape;
  survey.read(files, options, observer, [&](const Block& block) {
    if (block.rows.count == 0) return;
    auto rows = std::make_shared<ParsedRows>();
    rows->append(block.rows);
    shape = static_cast<const RowShape&>(*rows);
    state_->encodes_as_parsed = state_->encodes_as_parsed && can_be_provisional(*rows);
    take(Batch(std::move(rows), survey.labels.spellings()));
  });
  state_->fitted = fit_schema(survey, survey.totals);
  state_->classes = std::move(survey.classes);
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
