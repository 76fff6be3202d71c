// Hands over parsed batches while the columns are profiled, and encodes them once all are read.
#include "rosenblatt/scan.hpp"

#include <numeric>
#include <utility>

#include "features/scanner.hpp"
#include "features/schema_extension.hpp"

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

std::optional<Provisional> ParsedBatch::provisional() const {
  if (!can_be_provisional(*parsed)) return std::nullopt;
  return Provisional{view_of(*parsed, parsed->width), parsed->labels.span(), parsed->weights.span(),
                     spellings};
}

Scanner::Scanner(const Files& files, const ReadOptions& options,
                 const std::function<void(ParsedBatch)>& take, Observer* observer,
                 const std::function<void()>& after_take, const Model* from) {
  TableProfile profile;
  RowShape shape;
  const auto hand_over = [&](const Chunk& chunk) {
    if (chunk.rows.count == 0) return;
    auto rows = std::make_shared<ParsedRows>();
    rows->append(chunk.rows);
    shape = static_cast<const RowShape&>(*rows);
    encodes_as_parsed_ = encodes_as_parsed_ && can_be_provisional(*rows);
    take({std::move(rows), profile.labels.spellings()});
  };
  if (from != nullptr) {
    auto [encoder, schema, applied] =
        read_extending(*from, files, options, observer, hand_over, after_take);
    fitted_ = {std::move(encoder), std::move(applied.notes)};
    schema_ = std::move(schema);
    classes_.names = std::move(applied.classes);
    classes_.of_spelling.resize(classes_.names.size());
    std::iota(classes_.of_spelling.begin(), classes_.of_spelling.end(), 0);
    encodes_as_parsed_ = false;
    return;
  }
  profile.read(files, options, observer, hand_over, after_take);
  fitted_ = fit_schema(profile, profile.totals);
  schema_ = fitted_.encoder.schema;
  classes_ = std::move(profile.classes);
  encodes_as_parsed_ = encodes_as_parsed_ && fitted_.encoder.keeps(shape);
}

Encoded Scanner::encode(std::shared_ptr<ParsedRows> rows) const {
  const std::span<const double> weights = rows->weights.span();
  Encoded encoded{{}, classes_.ids(rows->labels.span()), {weights.begin(), weights.end()}};
  encoded.features = fitted_.encoder.encode(std::move(rows));
  return encoded;
}

std::size_t Batch::rows() const { return rows_->count; }
std::size_t Batch::bytes() const { return RowArrays::of(*rows_).bytes(); }

void Batch::save(const WriteBytes& write) const { RowArrays::of(*rows_).pack(write); }

Batch Batch::load(const ReadBytes& read) {
  auto rows = std::make_shared<ParsedRows>();
  unpack(read, *rows);
  return Batch(std::move(rows));
}

Scan::Scan(const Files& files, const ReadOptions& options, const std::function<void(Batch)>& take,
           Observer* observer)
    : scanner_(std::make_unique<Scanner>(
          files, options, [&take](ParsedBatch batch) { take(Batch(std::move(batch.parsed))); },
          observer)) {}

Scan::Scan(Scan&& other) noexcept = default;
Scan& Scan::operator=(Scan&& other) noexcept = default;
Scan::~Scan() = default;

const Schema& Scan::schema() const { return scanner_->schema(); }
const std::vector<std::string>& Scan::classes() const { return scanner_->classes(); }
const Notes& Scan::notes() const { return scanner_->notes(); }
Encoded Scan::encode(Batch batch) const { return scanner_->encode(std::move(batch.rows_)); }

}  // namespace rosenblatt
