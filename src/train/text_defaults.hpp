// What text among the features changes in training.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "rosenblatt/labels.hpp"
#include "rosenblatt/options.hpp"

namespace rosenblatt {

struct Setup;

/// Texts are nearly always separable, and a wide margin then generalises better.
inline constexpr double text_margin_factor = 4;
/// Beside text alone, the bias is a feature of 0.1, which is about the value of a term.
inline constexpr double text_bias_share = 0.01;
/// Going on from a model, updates are this much shorter, since no old row is there to object.
inline constexpr double text_eta_share = 0.3;
/// For the same reason a new class need only just win, or it would take the rows of similar ones.
inline constexpr double new_class_margin_factor = 1;
/// By then the average has settled.
inline constexpr std::uint64_t text_epochs = 6;
/// Of a text beside standardised columns, where no trial has chosen it.
inline constexpr double usual_text_length = 6;

[[nodiscard]] std::size_t text_columns(const Options& options);
[[nodiscard]] bool has_only_text(const Options& options, std::size_t features);
/// Whether each feature is a term of a text.
[[nodiscard]] std::vector<bool> text_mask(const Options& options, std::size_t features);

/// Gives all terms the factor `setup.text_length`, since they are weighted already.
[[nodiscard]] Scaling with_text_scaled(Scaling scaling, const Setup& setup);
/// The groups once the features have moved to these positions, among so many.
[[nodiscard]] std::vector<FeatureGroup> moved_groups(std::vector<FeatureGroup> groups,
                                                     std::span<const std::size_t> positions,
                                                     std::size_t features);

/// The `text_length` that does best on held-out rows, in short runs on some of the examples.
[[nodiscard]] double choose_text_length(const Setup& setup, const Examples& examples);

}  // namespace rosenblatt
