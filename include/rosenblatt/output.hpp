// Output files that appear whole or not at all, and checks on paths.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace rosenblatt {

/// A destination whose every failure is an IoError.
///
/// A regular file appears whole, and synced to the disk, at `commit` or not at all. Until then its
/// content has no name that a kill could leave behind. It keeps its permissions, and links to it
/// stay links. Standard output (`-`), devices and FIFOs are written as the text comes.
class Output {
 public:
  /// Fails at once if the path cannot be written, so open it before long work.
  explicit Output(std::string path = "-");
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  /// Discards a file that was not committed.
  ~Output();

  void write(std::string_view text);
  /// Hands buffered text to the system, so that the reader of a pipe sees it.
  void flush();
  void commit();

 private:
  void publish();

  std::string path_;
  /// The file that `commit` replaces; empty when writing directly.
  std::string target_;
  std::string buffer_;
  int descriptor_ = -1;
};

class ScratchFile;

/// Text of any length that waits in a temporary file until its turn to be written.
class DeferredText {
 public:
  DeferredText();
  ~DeferredText();

  void write(std::string_view text);
  void copy_to(Output& output) const;

 private:
  std::unique_ptr<ScratchFile> file_;
};

/// Opens, writes and commits.
void write_file(const std::string& path, std::string_view content);

/// Writes all of `text`, also to a non-blocking pipe. A failure has nowhere to go, and is ignored.
void write_standard_error(std::string_view text);

/// Throws IoError unless an input is there to be read. It does not open it, which would use up a
/// pipe.
void check_readable(const std::string& path);

/// Throws OptionError if an output is the same file as an input or as another output, under any
/// name. Empty paths are skipped; `-` is standard input or output.
void check_outputs(std::span<const std::string> outputs, std::span<const std::string> inputs);

/// Throws OptionError if writing to `path` would replace a file of another kind, as a shell makes
/// `-o day*.csv` replace day1.csv. `is_that_kind` gets the first megabyte of a file that is there
/// and not empty. `kind` is such as "a model".
void check_replaces(const std::string& path, std::string_view kind,
                    const std::function<bool(std::string_view start)>& is_that_kind);

}  // namespace rosenblatt
