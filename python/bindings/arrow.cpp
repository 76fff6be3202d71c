// Columns of Polars, Arrow and pandas, through the Arrow C stream interface, which needs no Arrow
// library. Its specification fixes the three structs below, the type codes and the buffers.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <limits>
#include <optional>
#include <string_view>

#include "frame.hpp"

namespace rosenblatt::python {
namespace {

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

/// An empty struct for the producer to fill, which is released with its last owner.
template <class Struct>
std::shared_ptr<Struct> make_released() {
  return {new Struct{}, [](Struct* filled) {
            if (filled->release != nullptr) filled->release(filled);
            delete filled;
          }};
}

/// Consecutive cells of a column. Positions count from the start of the buffers.
struct Piece {
  const ArrowArray* array;
  std::size_t first;
  std::size_t count;

  explicit Piece(const ArrowArray& whole) : Piece(whole, 0, whole.length) {}
  Piece(const ArrowArray& from, std::int64_t offset, std::int64_t length)
      : array(&from),
        first(static_cast<std::size_t>(from.offset + offset)),
        count(static_cast<std::size_t>(length)) {}

  template <class T>
  [[nodiscard]] const T* buffer(std::size_t number = 1) const {
    return static_cast<const T*>(array->buffers[number]);
  }
  [[nodiscard]] bool bit(std::size_t number, std::size_t i) const {
    return ((buffer<std::uint8_t>(number)[i / 8] >> (i % 8)) & 1) != 0;
  }
  [[nodiscard]] bool has_nulls() const { return array->null_count != 0 && buffer<char>(0); }
};

using Pieces = std::span<const Piece>;

/// Calls `use(T{})` with the integer type of a type code. Returns false for other codes.
template <class Use>
bool with_integer_type(std::string_view format, Use use) {
  const auto try_type = [&]<class T>(std::string_view code, T zero) {
    return format == code && (use(zero), true);
  };
  return try_type("c", std::int8_t{}) || try_type("C", std::uint8_t{}) ||
         try_type("s", std::int16_t{}) || try_type("S", std::uint16_t{}) ||
         try_type("i", std::int32_t{}) || try_type("I", std::uint32_t{}) ||
         try_type("l", std::int64_t{}) || try_type("L", std::uint64_t{});
}

template <class Offset>
std::string_view packed_string(const Piece& piece, std::size_t i) {
  const auto* offsets = piece.buffer<Offset>();
  return {piece.buffer<char>(2) + offsets[i], piece.buffer<char>(2) + offsets[i + 1]};
}

template <class Offset>
PackedStrings<Offset> packed(const Piece& piece) {
  const std::span offsets(piece.buffer<Offset>() + piece.first, piece.count + 1);
  return {offsets, {piece.buffer<char>(2), static_cast<std::size_t>(offsets.back())}};
}

/// A view is four integers: the length, then the string if it fits, or else its first bytes, the
/// number of its buffer and its offset there.
std::string_view viewed_string(const Piece& piece, std::size_t i) {
  const std::int32_t* view = piece.buffer<std::int32_t>() + (4 * i);
  const auto length = static_cast<std::size_t>(view[0]);
  if (length <= 12) return {reinterpret_cast<const char*>(view + 1), length};
  return {piece.buffer<char>(2 + static_cast<std::size_t>(view[2])) + view[3], length};
}

std::int64_t ticks_per_second(char unit) {
  return unit == 's' ? 1 : unit == 'm' ? 1'000 : unit == 'u' ? 1'000'000 : 1'000'000'000;
}

class ColumnReader {
 public:
  ColumnReader(OwnedFrame& owner, std::string name) : owner_(owner), name_(std::move(name)) {}

  void add(const ArrowSchema& type, Pieces pieces) {
    std::size_t rows = 0;
    for (const Piece& piece : pieces) rows += piece.count;
    FrameColumn column{name_, std::span<const double>()};
    if (std::string_view(type.format) == "n") {
      column.values = owner_.keep(std::vector(rows, std::numeric_limits<double>::quiet_NaN()));
    } else {
      column.categorical = type.dictionary != nullptr;
      column.values = column.categorical ? categories(type, pieces) : values(type.format, pieces);
      column.valid = validity(pieces, rows);
    }
    owner_.add(std::move(column), rows);
  }

 private:
  /// `cell(piece, i)` for each cell. That of a null is not read, because it may hold anything.
  template <class Cell>
  auto gather(Pieces pieces, Cell cell) {
    using T = decltype(cell(pieces[0], 0));
    auto& all = owner_.keep(std::vector<T>());
    for (const Piece& piece : pieces) {
      const std::size_t start = all.size();
      const bool has_nulls = piece.has_nulls();
      all.resize(start + piece.count);
      for (std::size_t i = 0; i < piece.count; ++i) {
        const std::size_t at = piece.first + i;
        if (!has_nulls || piece.bit(0, at)) all[start + i] = cell(piece, at);
      }
    }
    return std::span<const T>(all);
  }

  template <class Stored, class Wanted = Stored>
  std::span<const Wanted> numbers(Pieces pieces) {
    if (std::is_same_v<Stored, Wanted> && pieces.size() == 1) {
      return {pieces[0].buffer<Wanted>() + pieces[0].first, pieces[0].count};
    }
    return gather(pieces,
                  [](const Piece& p, std::size_t i) { return Wanted{p.buffer<Stored>()[i]}; });
  }

  const std::uint8_t* validity(Pieces pieces, std::size_t rows) {
    if (std::ranges::none_of(pieces, &Piece::has_nulls)) return nullptr;
    auto& bits = owner_.keep(std::vector<std::uint8_t>((rows + 7) / 8));
    std::size_t row = 0;
    for (const Piece& piece : pieces) {
      for (std::size_t i = piece.first; i < piece.first + piece.count; ++i, ++row) {
        const unsigned valid = !piece.has_nulls() || piece.bit(0, i) ? 1 : 0;
        bits[row / 8] |= static_cast<std::uint8_t>(valid << (row % 8));
      }
    }
    return bits.data();
  }

  FrameColumn::Values values(std::string_view format, Pieces pieces) {
    if (format == "g") return numbers<double>(pieces);
    if (format == "f") return numbers<float>(pieces);
    if (format == "b") {
      return Booleans{gather(pieces, [](const Piece& p, std::size_t i) -> std::uint8_t {
        return p.bit(1, i) ? 1 : 0;
      })};
    }
    if (format.starts_with('t') && format.size() >= 3) return times(format, pieces);
    if (format == "u" && pieces.size() == 1) return packed<std::int32_t>(pieces[0]);
    if (format == "U" && pieces.size() == 1) return packed<std::int64_t>(pieces[0]);
    if (format.starts_with("d:")) return decimals(format, pieces);
    FrameColumn::Values integers;
    const bool found = with_integer_type(format, [&]<class T>(T) {
      using Wide = std::conditional_t<std::is_same_v<T, std::uint64_t>, T, std::int64_t>;
      integers = numbers<T, Wide>(pieces);
    });
    return found ? integers : strings(format, pieces);
  }

  std::span<const std::string_view> strings(std::string_view format, Pieces pieces) {
    if (format == "u") return gather(pieces, packed_string<std::int32_t>);
    if (format == "U") return gather(pieces, packed_string<std::int64_t>);
    if (format == "vu")
      return gather(pieces, [](const Piece& p, std::size_t i) { return viewed_string(p, i); });
    refuse(format);
  }

  FrameColumn::Values times(std::string_view format, Pieces pieces) {
    const std::int64_t per_second = ticks_per_second(format[2]);
    if (format == "tdD") {
      return Timestamps{gather(pieces, [](const Piece& p, std::size_t i) {
        return std::int64_t{86'400} * p.buffer<std::int32_t>()[i];
      })};
    }
    if (format[1] == 'd' || format[1] == 's') {
      return Timestamps{numbers<std::int64_t>(pieces), per_second};
    }
    if (format[1] == 'D') {  // A duration counts in seconds.
      return gather(pieces, [=](const Piece& p, std::size_t i) {
        return static_cast<double>(p.buffer<std::int64_t>()[i]) / static_cast<double>(per_second);
      });
    }
    if (format[1] != 't') refuse(format);
    // A time of day has no type of its own in a Frame, so it is spelt as in a file.
    auto& spelt = owner_.keep(std::deque<std::array<char, 16>>());
    return gather(pieces, [&](const Piece& p, std::size_t i) {
      const std::int64_t ticks =
          per_second <= 1'000 ? p.buffer<std::int32_t>()[i] : p.buffer<std::int64_t>()[i];
      const auto seconds = static_cast<unsigned>(ticks / per_second) % 86'400;
      auto& text = spelt.emplace_back();
      std::snprintf(text.data(), text.size(), "%02u:%02u:%02u", seconds / 3600, seconds / 60 % 60,
                    seconds % 60);
      return std::string_view(text.data());
    });
  }

  /// The code is `d:precision,scale`, and then the width in bits unless that is 128.
  std::span<const double> decimals(std::string_view format, Pieces pieces) {
    if (std::ranges::count(format, ',') > 1 && !format.ends_with(",128")) refuse(format);
    const double unit = std::pow(10.0, std::stoi(std::string(format.substr(format.find(',') + 1))));
    return gather(pieces, [=](const Piece& p, std::size_t i) {
      __int128_t digits = 0;
      std::memcpy(&digits, p.buffer<char>() + (i * sizeof digits), sizeof digits);
      return static_cast<double>(digits) / unit;
    });
  }

  std::span<const std::string_view> words_of(std::string_view format, const Piece& dictionary) {
    auto& spelt = owner_.keep(std::deque<std::string>());
    std::span<const std::string_view> words;
    const bool found = with_integer_type(format, [&]<class T>(T) {
      words = gather({&dictionary, 1}, [&](const Piece& p, std::size_t i) -> std::string_view {
        return spelt.emplace_back(std::to_string(p.buffer<T>()[i]));
      });
    });
    return found ? words : strings(format, {&dictionary, 1});
  }

  /// Each piece has its own dictionary, so the words are those of all, end to end.
  CodedStrings categories(const ArrowSchema& type, Pieces pieces) {
    auto& words = owner_.keep(std::vector<std::string_view>());
    std::vector<std::int32_t> firsts;
    for (const Piece& piece : pieces) {
      firsts.push_back(static_cast<std::int32_t>(words.size()));
      const auto own = words_of(type.dictionary->format, Piece(*piece.array->dictionary));
      words.insert(words.end(), own.begin(), own.end());
    }
    CodedStrings coded{{}, words};
    with_integer_type(type.format, [&]<class T>(T) {
      coded.codes = gather(pieces, [&](const Piece& p, std::size_t i) {
        return firsts[static_cast<std::size_t>(&p - pieces.data())] +
               static_cast<std::int32_t>(p.buffer<T>()[i]);
      });
    });
    return coded;
  }

  [[noreturn]] void refuse(std::string_view format) const {
    refuse_column(name_, format.starts_with('+')
                             ? "lists or records"
                             : "values of the Arrow type code '" + std::string(format) + "'");
  }

  OwnedFrame& owner_;
  std::string name_;
};

}  // namespace

void add_arrow(OwnedFrame& to, const nb::capsule& stream, const std::string& name) {
  auto* source = static_cast<ArrowArrayStream*>(stream.data("arrow_array_stream"));
  const auto check = [&](int status) {
    if (status == 0) return;
    const char* cause = source->get_last_error(source);
    throw nb::value_error(cause != nullptr ? cause : "the Arrow stream cannot be read");
  };
  const auto type = make_released<ArrowSchema>();
  check(source->get_schema(source, type.get()));
  const bool is_table = name.empty() && std::string_view(type->format) == "+s";

  std::vector<std::vector<Piece>> pieces(is_table ? static_cast<std::size_t>(type->n_children) : 1);
  while (true) {
    const auto batch = make_released<ArrowArray>();
    check(source->get_next(source, batch.get()));
    if (batch->release == nullptr) break;
    to.owners.push_back(batch);
    for (std::size_t c = 0; c < pieces.size() && batch->length > 0; ++c) {
      pieces[c].push_back(is_table ? Piece(*batch->children[c], batch->offset, batch->length)
                                   : Piece(*batch));
    }
  }
  for (std::size_t c = 0; c < pieces.size(); ++c) {
    const ArrowSchema& column = is_table ? *type->children[c] : *type;
    ColumnReader(to, is_table && column.name != nullptr ? column.name : name)
        .add(column, pieces[c]);
  }
}

}  // namespace rosenblatt::python
