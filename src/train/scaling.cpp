// Feature j is trained as z = (x - shift) / unit.
//
//   Non-zero in most rows:  shift = mean,  unit = standard deviation.
//   Mostly zero:            shift = 0,     unit = root mean square of the non-zero values.
//
// A long tail, or one wild cell, can make the unit so large that all other values look alike. Where
// those values tell the classes apart, the mean and deviation are those of a sample that has been
// winsorised (its far values moved in to a fence). Elsewhere the large unit does good: it keeps the
// feature's weight small.
#include "train/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/buffer.hpp"
#include "data/rows.hpp"
#include "train/text_defaults.hpp"

namespace rosenblatt {
namespace {

constexpr std::size_t most_class_means = std::size_t{1} << 14U;

/// Like `std::hypot`, but with the same bits in every C library.
double length_of(double a, double b) {
  if (b == 0) return std::abs(a);
  const double square = (a * a) + (b * b);
  if (std::isnormal(square)) return std::sqrt(square);
  const double larger = std::max(std::abs(a), std::abs(b));
  return larger * std::sqrt(((a / larger) * (a / larger)) + ((b / larger) * (b / larger)));
}

bool is_dense(const ColumnStatistics& s, std::size_t j) {
  return 2 * s.nonzeros[j] > static_cast<double>(s.rows);
}

double deviation_of(const ColumnStatistics& s, std::size_t j) {
  const double density = s.density(j);
  return std::sqrt(density) * length_of(s.spread[j], std::sqrt(1 - density) * s.mean[j]);
}

double unit_of(const ColumnStatistics& s, std::size_t j, bool centre = true) {
  const double size = length_of(s.mean[j], s.spread[j]);
  if (!is_dense(s, j)) return size;
  const double deviation = centre ? deviation_of(s, j) : std::sqrt(s.density(j)) * size;
  return deviation > 0 ? deviation : size;
}

/// Whether the sums leave room for a bulk that is much narrower than the unit.
bool may_hide_a_bulk(const Statistics::Feature& f, const ColumnStatistics& s, std::size_t j) {
  if (s.spread[j] == 0) return false;
  const double below = s.mean[j] - (f.pivot + f.lowest);
  const double above = (f.pivot + f.highest) - s.mean[j];
  const double unit = unit_of(s, j);
  if (!is_dense(s, j) && 2 * (f.pivot + f.lowest) > unit) return false;
  // A far value, a bulk that is pressed against one end, or a few zeros far from the rest.
  return std::max(below, above) > 4 * s.spread[j] || std::min(below, above) < 0.6 * s.spread[j] ||
         (s.density(j) > 0.9 && unit > 2 * s.spread[j]);
}

/// One feature's non-zero values in the sample.
struct SampledFeature {
  /// Moves the values in to Tukey's fences, and returns whether 0 lies far outside them.
  bool winsorise() {
    std::vector<double> sorted = values;
    double low = 0;
    double high = 0;
    // Quartiles, or points further out where most values are equal.
    for (std::size_t tail = sorted.size() / 4; low == high && tail > 0; tail /= 2) {
      const auto lower = sorted.begin() + static_cast<std::ptrdiff_t>(tail);
      const auto upper = sorted.end() - 1 - static_cast<std::ptrdiff_t>(tail);
      std::nth_element(sorted.begin(), lower, sorted.end());
      std::nth_element(lower + 1, upper, sorted.end());
      low = *lower;
      high = *upper;
    }
    const double reach = 1.5 * (high - low);
    for (double& value : values) value = std::clamp(value, low - reach, high + reach);
    return low > 4 * reach || high < -4 * reach;
  }

  void measure() {
    const auto count = static_cast<double>(values.size());
    double sum = 0;
    for (const double value : values) sum += value - values[0];
    mean = values[0] + (sum / count);
    for (const double value : values) squares += (value - mean) * (value - mean);
  }

  /// An analysis of variance: by chance alone, the statistic is about 1 for each class.
  [[nodiscard]] bool tells_classes_apart() const {
    std::map<ClassId, std::pair<double, double>> classes;
    for (std::size_t i = 0; i < values.size(); ++i) {
      auto& [count, sum] = classes[labels[i]];
      count += 1;
      sum += values[i] - mean;
    }
    double between = 0;
    for (const auto& [label, total] : classes) between += total.second * total.second / total.first;
    const double by_chance = 6 + (2 * static_cast<double>(classes.size() - 1));
    return between * static_cast<double>(values.size()) > by_chance * squares;
  }

  std::vector<double> values;
  std::vector<ClassId> labels;
  double mean = 0;
  double squares = 0;
};

void describe_by_bulk(ColumnStatistics& s, std::size_t j, SampledFeature& sampled) {
  const bool zeros_are_far = sampled.winsorise() && s.density(j) > 0.9;
  sampled.measure();
  const double unit = unit_of(s, j);
  double spread = std::sqrt(sampled.squares / static_cast<double>(sampled.values.size()));
  double nonzeros = zeros_are_far ? static_cast<double>(s.rows) : s.nonzeros[j];
  const auto exchange = [&] {
    std::swap(s.nonzeros[j], nonzeros);
    std::swap(s.spread[j], spread);
    std::swap(s.mean[j], sampled.mean);
  };
  // A mostly-zero feature whose bulk is one value still tells by being there.
  if (!(spread == 0 ? !is_dense(s, j) : sampled.tells_classes_apart())) return;
  exchange();
  if (!(2 * unit_of(s, j) < unit)) exchange();
}

void describe_by_bulks(ColumnStatistics& s, const Statistics& statistics) {
  constexpr std::size_t least_values = 8;
  const Statistics::Sample& sample = statistics.sample;
  const auto least_nonzeros = static_cast<double>(least_values << sample.least_rank);
  std::vector<std::size_t> suspects;
  for (std::size_t j = 0; j < s.nonzeros.size(); ++j) {
    if (s.nonzeros[j] >= least_nonzeros && may_hide_a_bulk(statistics.features[j], s, j))
      suspects.push_back(j);
  }
  if (suspects.empty()) return;
  // The last place takes no values.
  std::vector<std::uint32_t> places(s.nonzeros.size(), suspects.size());
  for (std::uint32_t place = 0; place < suspects.size(); ++place) places[suspects[place]] = place;
  std::vector<SampledFeature> sampled(suspects.size());
  for (std::size_t i = 0; i < sample.labels.size(); ++i) {
    for_each_value(sample.view(0), i, [&](std::size_t j, double value) {
      if (places[j] == suspects.size()) return;
      sampled[places[j]].values.push_back(value);
      sampled[places[j]].labels.push_back(sample.labels[i]);
    });
  }
  for (std::size_t place = 0; place < suspects.size(); ++place) {
    if (sampled[place].values.size() >= least_values)
      describe_by_bulk(s, suspects[place], sampled[place]);
  }
}

/// A class with only a row or two in the sample gets the mean of all rows, so that a model gives
/// away no one's row.
void add_class_means(ColumnStatistics& s, const Statistics::Sample& sample) {
  constexpr double least_rows = 3;
  const std::size_t features = s.nonzeros.size();
  std::vector<double> reach(features);
  for (std::size_t j = 0; j < features; ++j) reach[j] = scaled_value_limit * s.spread[j];
  std::vector<double> counts(s.class_rows.size());
  for (const ClassId label : sample.labels) ++counts[label];
  s.class_means.assign(counts.size() * features, 0.0);
  for (std::size_t i = 0; i < sample.labels.size(); ++i) {
    double* means = &s.class_means[sample.labels[i] * features];
    for_each_value(
        sample.view(0), i, [&, share = 1 / counts[sample.labels[i]]](std::size_t j, double value) {
          means[j] += share * std::clamp(value, s.mean[j] - reach[j], s.mean[j] + reach[j]);
        });
  }
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (counts[k] >= least_rows) continue;
    for (std::size_t j = 0; j < features; ++j) s.class_means[(k * features) + j] = s.mean_of(j);
  }
}

double mean_square(const ColumnStatistics& s, std::size_t j) {
  return (s.mean[j] * s.mean[j]) + (s.spread[j] * s.spread[j]);
}

bool is_word(const ColumnStatistics& s, std::size_t j) {
  return mean_square(s, j) < 1 && s.density(j) < 1;
}

/// TF-IDF and its like have weighed their words already, and a unit for each would undo that. One
/// factor makes such rows long, so that the bias, which is a feature of 1, does not outweigh them.
void scale_words_together(const ColumnStatistics& s, Scaling& scaling) {
  double squares = 0;
  for (std::size_t j = 0; j < s.nonzeros.size(); ++j)
    squares += is_word(s, j) ? s.density(j) * mean_square(s, j) : 0;
  if (!std::isnormal(squares)) return;
  const double factor = scaled_value_limit / std::sqrt(squares);
  for (std::size_t j = 0; j < s.nonzeros.size(); ++j) {
    if (!is_word(s, j)) continue;
    scaling.shift[j] = 0;
    scaling.factor[j] = factor;
  }
}

/// The variance of feature j times `factor`.
double scaled_variance(const ColumnStatistics& s, std::size_t j, double factor) {
  const double spread = s.spread[j] * factor;
  const double mean = s.mean[j] * factor;
  return s.density(j) * ((spread * spread) + ((1 - s.density(j)) * mean * mean));
}

}  // namespace

ColumnStatistics summarise(const Statistics& statistics, std::size_t classes, bool robust) {
  const std::size_t features = statistics.features.size();
  ColumnStatistics s{statistics.rows, {statistics.class_rows.begin(), statistics.class_rows.end()}};
  s.class_rows.resize(classes);
  for (std::vector<double>* values : {&s.nonzeros, &s.mean, &s.spread}) {
    reserve_in_huge_pages(*values, features);
    values->resize(features);
  }
  for (std::size_t j = 0; j < features; ++j) {
    const Statistics::Feature& f = statistics.features[j];
    s.nonzeros[j] = f.nonzeros;
    s.mean[j] = f.pivot;
    if (f.lowest == f.highest) continue;
    const double offset = f.sum / f.nonzeros;
    const double variance = (f.sum_of_squares - (f.sum * offset)) / f.nonzeros;
    if (std::isfinite(offset)) s.mean[j] += offset;
    // Squares overflow past 1e154, and vanish below 1e-154; half of the range then stands in.
    s.spread[j] = std::isnormal(variance) && variance > 0
                      ? std::sqrt(variance)
                      : std::min((f.highest / 2) - (f.lowest / 2), 1e308);
  }
  if (robust) describe_by_bulks(s, statistics);
  if (classes * features <= most_class_means) add_class_means(s, statistics.sample);
  return s;
}

ColumnStatistics pooled(const ColumnStatistics& earlier, ColumnStatistics later) {
  if (earlier.empty()) return later;
  const std::size_t features = earlier.nonzeros.size();
  for (std::size_t j = 0; j < features; ++j) {
    const double count = earlier.nonzeros[j];
    if (count == 0) continue;
    const double share = later.nonzeros[j] / (count + later.nonzeros[j]);
    // A few wild rows are held at a fence. A lasting drift still gets through, batch by batch.
    const double reach = share < 0.2 ? 6 * unit_of(earlier, j) : HUGE_VAL;
    const double gap = std::clamp(later.mean[j] - earlier.mean[j], -reach, reach);
    const double within = length_of(std::sqrt(1 - share) * earlier.spread[j],
                                    std::sqrt(share) * std::min(later.spread[j], reach));
    later.nonzeros[j] += count;
    later.mean[j] = earlier.mean[j] + (share * gap);
    later.spread[j] = length_of(within, std::sqrt(share * (1 - share)) * gap);
  }
  if (earlier.class_means.size() != later.class_means.size()) later.class_means.clear();
  for (std::size_t k = 0; k < later.class_rows.size(); ++k) {
    later.class_rows[k] += earlier.class_rows[k];
    if (later.class_means.empty() || earlier.class_rows[k] == 0) continue;
    const double kept = earlier.class_rows[k] / later.class_rows[k];
    for (std::size_t at = k * features; at < (k + 1) * features; ++at) {
      later.class_means[at] += kept * (earlier.class_means[at] - later.class_means[at]);
    }
  }
  later.rows += earlier.rows;
  return later;
}

ColumnStatistics extended(const ColumnStatistics& statistics,
                          std::span<const std::size_t> feature_positions, std::size_t features,
                          std::span<const std::size_t> class_positions, std::size_t classes) {
  if (statistics.empty()) return statistics;
  const auto moved = [](std::span<const double> values, std::span<const std::size_t> positions,
                        std::size_t size) {
    std::vector<double> result(size);
    for (std::size_t at = 0; at < positions.size(); ++at) result[positions[at]] = values[at];
    return result;
  };
  ColumnStatistics result{statistics.rows, moved(statistics.class_rows, class_positions, classes),
                          moved(statistics.nonzeros, feature_positions, features),
                          moved(statistics.mean, feature_positions, features),
                          moved(statistics.spread, feature_positions, features)};
  if (statistics.class_means.empty() || classes * features > most_class_means) return result;
  result.class_means.resize(classes * features);
  for (std::size_t k = 0; k < class_positions.size(); ++k) {
    const auto means = std::span(statistics.class_means).subspan(k * feature_positions.size());
    std::ranges::copy(moved(means, feature_positions, features),
                      &result.class_means[class_positions[k] * features]);
  }
  return result;
}

bool has_weighted_words(const ColumnStatistics& statistics) {
  constexpr std::size_t least_rare_words = 100;
  std::size_t rare_words = 0;
  for (std::size_t j = 0; j < statistics.nonzeros.size() && rare_words < least_rare_words; ++j) {
    if (statistics.nonzeros[j] > 0 && is_word(statistics, j) && statistics.density(j) <= 0.1)
      ++rare_words;
  }
  return rare_words == least_rare_words;
}

Scaling scaling_for(const ColumnStatistics& statistics, bool centre) {
  const std::size_t features = statistics.nonzeros.size();
  Scaling result;
  reserve_in_huge_pages(result.shift, features);
  reserve_in_huge_pages(result.factor, features);
  result.shift.assign(features, 0.0);
  result.factor.assign(features, 1.0);
  for (std::size_t j = 0; j < features; ++j) {
    if (centre && is_dense(statistics, j)) result.shift[j] = statistics.mean_of(j);
    const double unit = unit_of(statistics, j, centre);
    if (std::isnormal(unit) && std::isnormal(1 / unit)) result.factor[j] = 1 / unit;
  }
  if (has_weighted_words(statistics)) scale_words_together(statistics, result);
  return result;
}

Scaling Statistics::scaling(bool centre) const {
  return scaling_for(summarise(*this, class_rows.size(), true), centre);
}

bool has_far_values(const Statistics& statistics, const Scaling& scaling) {
  for (std::size_t j = 0; j < statistics.features.size(); ++j) {
    const Statistics::Feature& f = statistics.features[j];
    const double offset = f.pivot - scaling.shift[j];
    const double of_zeros =
        f.nonzeros < static_cast<double>(statistics.rows) ? scaling.shift[j] : 0;
    const double farthest =
        std::max({std::abs(offset + f.lowest), std::abs(offset + f.highest), std::abs(of_zeros)});
    if (farthest * scaling.factor[j] > scaled_value_limit) return true;
  }
  return false;
}

double mean_square_norm_of(const ColumnStatistics& statistics, const Scaling& scaling) {
  double total = 0;
  for (std::size_t j = 0; j < statistics.nonzeros.size(); ++j) {
    if (statistics.nonzeros[j] == 0) continue;
    const double factor = scaling.empty() ? 1 : scaling.factor[j];
    const double offset =
        (statistics.mean_of(j) - (scaling.empty() ? 0 : scaling.shift[j])) * factor;
    total += scaled_variance(statistics, j, factor) + (offset * offset);
  }
  return total;
}

double total_variance_of(const ColumnStatistics& statistics, const Scaling& scaling) {
  double total = 0;
  for (std::size_t j = 0; j < statistics.nonzeros.size(); ++j) {
    total += scaled_variance(statistics, j, scaling.empty() ? 1 : scaling.factor[j]);
  }
  return total;
}

bool lacks_statistics(const Model& model) {
  const auto* dual = std::get_if<KernelRule>(&model.rule);
  const bool linear = dual != nullptr ? dual->kernel == Kernel::linear
                                      : std::holds_alternative<LinearRule>(model.rule) ||
                                            (std::holds_alternative<SparseRule>(model.rule) &&
                                             text_columns(model.options) == 0);
  return linear && model.statistics.empty() && model.options.epochs != 1U &&
         model.options.max_epochs != 1U;
}

void record_statistics(Model& model, const Statistics& statistics) {
  // An average that has gone on from a model stands for more rows than these, and must keep to
  // that.
  if (model.options.average && model.statistics.rows > statistics.rows) return;
  model.statistics = summarise(statistics, model.classes.size(), false);
}

}  // namespace rosenblatt
