// SPDX-License-Identifier: MPL-2.0
// Visits the values of a JSON object as they are parsed. No tree is built, so a reader can refuse a bad text at its
// first wrong value, and keeps only what it needs of a good one.

#ifndef HALF_IO_JSON_WALKER_H
#define HALF_IO_JSON_WALKER_H

#include <nlohmann/json.hpp>
#include <vector>

#include "Input.h"

namespace Half::HALF_ISA::internal::io {

struct JsonValue {
  enum class Kind { Object, List, String, Size, Null, Other };

  Kind kind;
  /// A string's contents; else its spelling, for messages.
  std::string text;
  /// For a whole number that is not negative and fits.
  Index size = 0;
};

class JsonWalker : public nlohmann::json::json_sax_t {
 protected:
  using Kind = JsonValue::Kind;
  /// The keys that lead to a value from the outermost object. That of a place in a list is empty.
  using Place = std::vector<std::string>;

  /// `subject` starts each message, as in "its header ".
  JsonWalker(const Input& input, std::string subject) : input_(input), subject_(std::move(subject)) {}

  /// Called for every value but the outermost; for an object or a list, before its members.
  virtual void visit(const Place& place, JsonValue value) = 0;
  /// Called after the members of an object or a list.
  virtual void leave(const Place& /*place*/) {}

  void walk(const std::string& text) {
    // The parser would take it for the end of the text.
    if (text.find('\0') != std::string::npos) rejectText("is not valid JSON in UTF-8: it has a zero byte");
    nlohmann::json::sax_parse(text, static_cast<nlohmann::json::json_sax_t*>(this));
  }

  [[noreturn]] void reject(const std::string& cause) const { input_.reject(cause); }
  [[noreturn]] void rejectRepeated(const std::string& name) const {
    rejectText("has the key " + inQuotes(name) + " twice");
  }

 private:
  static constexpr std::size_t kDeepest = 8;

  [[noreturn]] void rejectText(const std::string& cause) const { reject(subject_ + cause); }

  bool take(JsonValue value) {
    if (place_.size() > kDeepest) rejectText("is nested too deeply");
    if (place_.empty() && value.kind != Kind::Object) rejectText("is not a JSON object");
    const bool opens = value.kind == Kind::Object || value.kind == Kind::List;
    if (!place_.empty()) visit(place_, std::move(value));
    if (opens) place_.emplace_back();
    return true;
  }

  bool close() {
    place_.pop_back();
    if (!place_.empty()) leave(place_);
    return true;
  }

  bool null() override { return take({Kind::Null, "null"}); }
  bool boolean(bool value) override { return take({Kind::Other, value ? "true" : "false"}); }
  bool number_integer(std::int64_t value) override { return take({Kind::Other, std::to_string(value)}); }
  bool number_unsigned(std::uint64_t value) override {
    const auto size = static_cast<Index>(value);
    return take({size < 0 ? Kind::Other : Kind::Size, std::to_string(value), size});
  }
  bool number_float(double /*value*/, const std::string& spelling) override { return take({Kind::Other, spelling}); }
  bool string(std::string& value) override { return take({Kind::String, std::move(value)}); }
  bool binary(nlohmann::json::binary_t& /*value*/) override { return take({Kind::Other, "bytes"}); }
  bool start_object(std::size_t /*members*/) override { return take({Kind::Object, "{...}"}); }
  bool start_array(std::size_t /*members*/) override { return take({Kind::List, "[...]"}); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(std::string& name) override {
    place_.back() = std::move(name);
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    rejectText("is not valid JSON: " + inQuotes(error.what()));
  }

  const Input& input_;
  std::string subject_;
  Place place_;
};

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_JSON_WALKER_H
