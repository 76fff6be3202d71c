#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace rosenblatt {

/// Where in an input a fault lies. Lines and columns count from 1; 0 means unknown.
struct Place {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
};

/// The base of all that the library throws. `what()` is the place followed by the cause.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& cause, Place place = {});

  [[nodiscard]] const Place& place() const noexcept { return place_; }
  [[nodiscard]] const std::string& cause() const noexcept { return cause_; }

 private:
  Place place_;
  std::string cause_;
};

/// The data, the labels or a model file cannot be used.
class DataError : public Error {
 public:
  using Error::Error;
};

/// An option is out of range or contradicts another.
class OptionError : public Error {
 public:
  using Error::Error;
};

/// The operating system refused a read or a write.
class IoError : public Error {
 public:
  using Error::Error;
};

/// The observer cancelled work that has no partial result to return.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace rosenblatt
