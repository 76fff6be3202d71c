// How a message names an option, and how it is spelt.
#include "rosenblatt/error.hpp"

#include <gtest/gtest.h>

#include <string>

namespace rosenblatt {
namespace {

std::string bracketed(const OptionMention& option) {
  return "<" + std::string(option.name) + "|" + std::to_string(static_cast<int>(option.form)) +
         "|" + std::string(option.value) + ">";
}

TEST(OptionMention, ReadsAsMembersInWhat) {
  const DataError error("pass " + option_with("skip_lines", 2) + ", " + option_off("header") +
                            " or " + option_name("label"),
                        {"a.csv", 3});
  EXPECT_STREQ(error.what(), "a.csv, line 3: pass `skip_lines = 2`, `header = false` or `label`");
}

TEST(OptionMention, SurvivesBeingThrownAgain) {
  const DataError inner(option_on("verbatim") + option_with("label", "true"));
  const DataError outer(inner.cause(), {"b.csv"});
  EXPECT_EQ(outer.message(bracketed), "b.csv: <verbatim|2|><label|1|true>");
}

TEST(OptionMention, UsersTextIsLeftAlone) {
  const std::string text = "max_epochs `label` --label \xef\xb8\x80label\xef\xb8\x80 \xff";
  EXPECT_EQ(spell_options(text, bracketed), text);
  EXPECT_EQ(spell_options(option_with("label", text), bracketed), "<label|1|" + text + ">");
}

}  // namespace
}  // namespace rosenblatt
