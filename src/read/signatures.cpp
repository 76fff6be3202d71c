// Names the formats that are not read, by their first bytes, and says how to get their data in.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "read/formats.hpp"
#include "text/words.hpp"

namespace rosenblatt {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  /// Must also be among the first bytes.
  std::string_view within;
  std::string_view what;
  /// `{file}` is the file, `{reader}` the next member, and `{labels}` that option.
  std::string_view remedy;
  std::string_view reader = {};
};

constexpr std::string_view train_in_python =
    R"py(train on it with: python -c "import pandas, rosenblatt; X = pandas.read_{reader}('{file}'); )py"
    R"py(y = X.pop(X.columns[-1]); rosenblatt.AutoPerceptron().fit(X, y).save('model.json')")py";
constexpr std::string_view through_pandas =
    R"py(convert it with: python -c "import pandas; )py"
    R"py(pandas.read_{reader}('{file}').to_csv('data.csv', index=False)")py";
constexpr std::string_view json_lines =
    R"py(convert it with: python -c "import pandas; )py"
    R"py(pandas.read_json('{file}', lines=True).to_csv('data.csv', index=False)")py";
constexpr std::string_view from_matlab =
    R"py(save its arrays with: python -c "import numpy, scipy.io; [numpy.save(k, v.squeeze()) )py"
    R"py(for k, v in scipy.io.loadmat('{file}').items() if k[0] != '_']", )py"
    "and give two of them, as in X.npy {labels}";
constexpr std::string_view from_hdf5 =
    R"py(save each array with: python -c "import h5py, numpy; )py"
    R"py(numpy.save('X', h5py.File('{file}')['X'][:])", and give two, as in X.npy {labels})py";
constexpr std::string_view from_npz =
    "unpack it with: python -m zipfile -e {file} arrays, and give two of them, as in X.npy "
    "{labels}";
constexpr std::string_view from_sqlite =
    R"(export a table with: sqlite3 -header -csv {file} "select * from TABLE_NAME" > data.csv)";
constexpr std::string_view save_as_csv = "save its table as CSV";
constexpr std::string_view unpack = "unpack it, and give the table inside";
constexpr std::string_view nul = "\0"sv;
constexpr std::string_view pickle = "a Python pickle, which runs code when it is opened";

/// The first that matches is taken.
constexpr std::array signatures{
    Signature{"PAR1\x15", "", "a Parquet file", train_in_python, "parquet"},
    Signature{"ARROW1\0"sv, "", "an Arrow or Feather file", train_in_python, "feather"},
    Signature{"ORC", nul, "an ORC file", train_in_python, "orc"},
    Signature{"PK\3\4", ".npy", "a NumPy archive (.npz)", from_npz},
    Signature{"PK\3\4", "mimetypeapplication/vnd.oasis", "an OpenDocument file", through_pandas,
              "excel"},
    Signature{"\xD0\xCF\x11\xE0", "", "an old Excel workbook (.xls), or one with a password",
              through_pandas, "excel"},
    Signature{"MATLAB 7.3 MAT", "", "a MATLAB 7.3 file, whose matrices are transposed", from_hdf5},
    Signature{"MATLAB 5.0 MAT", "", "a MATLAB file", from_matlab},
    Signature{"\x89HDF\r\n", "", "an HDF5 file", from_hdf5},
    Signature{"SQLite format 3\0"sv, "", "an SQLite database", from_sqlite},
    Signature{"<stata_dta>", "", "a Stata file", through_pandas, "stata"},
    Signature{"$FL2", nul, "an SPSS file", through_pandas, "spss"},
    Signature{"\x80\2", "", pickle, through_pandas, "pickle"},
    Signature{"\x80\3", "", pickle, through_pandas, "pickle"},
    Signature{"\x80\4", "", pickle, through_pandas, "pickle"},
    Signature{"\x80\5", "", pickle, through_pandas, "pickle"},
    Signature{"X\n\0\0\0"sv, "", "an R object", save_as_csv},
    Signature{"RDX", nul, "an R workspace", save_as_csv},
    Signature{"{", "\"rosenblatt", "a model", "give the data here"},
    Signature{"{\"", "}\n{", "JSON Lines", json_lines},
    Signature{"{\"", "}\r\n{", "JSON Lines", json_lines},
    Signature{"{\"", "", "JSON", through_pandas, "json"},
    Signature{"{\n", "", "JSON", through_pandas, "json"},
    Signature{"{\r", "", "JSON", through_pandas, "json"},
    Signature{"[{", "", "JSON", through_pandas, "json"},
    Signature{"[[", "],", "JSON", through_pandas, "json"},
    Signature{"[\n", "", "JSON", through_pandas, "json"},
    Signature{"[\r", "", "JSON", through_pandas, "json"},
    Signature{"<!DOC", "", "a web page", "download the raw file, or save its table as CSV"},
    Signature{"<!doc", "", "a web page", "download the raw file, or save its table as CSV"},
    Signature{"<html", "", "a web page", "download the raw file, or save its table as CSV"},
    Signature{"<?xml", "", "XML", save_as_csv},
    Signature{"%PDF-", "", "a PDF file", save_as_csv},
    Signature{"version https://git-lfs", "", "a Git LFS pointer",
              "fetch the file that it points to"},
    Signature{"7z\xBC\xAF", "", "a 7-Zip archive", unpack},
    Signature{"Rar!\x1A", "", "a RAR archive", unpack},
    Signature{"", "\0ustar"sv, "a tar archive", unpack},
    Signature{"\x1F\x8B", "", "a file compressed twice", "unpack it once"},
};

/// A remedy may be pasted into a shell, so only a harmless name goes into it.
std::string_view pasteable(std::string_view file) {
  const auto is_harmless = [](char c) {
    return is_letter(c) || is_digit(c) || "_-./"sv.find(c) != std::string_view::npos;
  };
  return std::ranges::all_of(file, is_harmless) && !file.starts_with('-') ? file : "FILE";
}

}  // namespace

void refuse_other_formats(std::string_view head, const std::string& file) {
  if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
  for (const Signature& known : signatures) {
    if (!head.starts_with(known.start) || head.find(known.within) == head.npos) continue;
    const std::string remedy = fmt::format(
        fmt::runtime(known.remedy), fmt::arg("file", pasteable(file)),
        fmt::arg("reader", known.reader), fmt::arg("labels", option_with("labels", "y.npy")));
    throw DataError(fmt::format("this is {}; {}", known.what, remedy));
  }
}

}  // namespace rosenblatt
