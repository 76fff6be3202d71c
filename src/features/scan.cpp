#include "rosenblatt/scan.hpp"

#include <utility>

#include "features/fit_schema.hpp"
#include "features/packing.hpp"

namespace rosenblatt {
namespace {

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

std::size_t Batch::bytes() const { return RowArrays::of(*rows_).bytes(); }

void Batch::save(const WriteBytes& write) const { RowArrays::of(*rows_).pack(write); }

Batch Batch::load(const ReadBytes& read) {
  auto rows = std::make_shared<ParsedRows>();
  unpack(read, *rows);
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
