// Makes a document of the events of nlohmann's parser. Its own builder would keep the last of two
// equal keys, knows no limits, and takes quadratic time over an object's keys.
#pragma once

#include <cstdint>
#include <deque>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "models/arch/config/lenient_json.hpp"

namespace vp_npu {

class JsonBuilder {
 public:
  using Json = nlohmann::ordered_json;

  JsonBuilder(std::string source, const std::vector<JsonTable>& tables)
      : source_(std::move(source)), tables_(tables) {}

  Json take_document() { return std::move(document_); }

  // The SAX interface.
  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string&) { return add(value); }
  bool string(std::string& value) { return add(value); }
  bool binary(Json::binary_t&) { return add(nullptr); }
  bool key(std::string& name);
  bool start_object(std::size_t) { return open(/*is_list=*/false); }
  bool start_array(std::size_t) { return open(/*is_list=*/true); }
  bool end_object();
  bool end_array();

  template <class Error>
  bool parse_error(std::size_t, const std::string&, const Error& error) {
    throw error;
  }

 private:
  using Member = std::pair<std::string, Json>;

  struct Container {
    bool is_list;
    const JsonTable* table;
    std::size_t first_member;   // an object's are the last of `members_`
    std::size_t values_so_far;  // when it opened
    Json::array_t items;
    std::string key;  // of the value that comes next
  };

  bool open(bool is_list);
  bool add(Json value);
  const JsonTable* table_here(bool is_list) const;
  void check_unique_keys();

  std::string source_;
  const std::vector<JsonTable>& tables_;
  std::vector<Container> open_;
  std::deque<Member> members_;
  std::size_t values_ = 0;  // that are held
  Json document_;
};

}  // namespace vp_npu
