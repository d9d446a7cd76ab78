// Readers for both trace formats that share nothing with the writers.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace vp_npu::test {

inline void expect(bool holds, const std::string& problem) {
  if (!holds) throw std::runtime_error(problem);
}

// Numbers are given in decimal, "z" as it is, and text with its escapes.
class Vcd {
 public:
  explicit Vcd(const std::string& text) {
    std::istringstream words(text);
    read_header(words);
    std::int64_t time = -1;
    for (std::string word, code; words >> word;) {
      if (word[0] == '$') continue;  // $dumpvars and its $end
      if (word[0] == '#') {
        expect(std::stoll(word.substr(1)) > time, "time stands still or goes back at " + word);
        time = std::stoll(word.substr(1));
      } else if (word[0] == 'b' || word[0] == 's') {
        words >> code;
        const std::string value = word.substr(1);
        changes_[names_.at(code)][time] = word[0] == 's' ? value
                                          : value[0] == 'z'
                                              ? "z"
                                              : std::to_string(std::stoll(value, nullptr, 2));
      } else {
        changes_[names_.at(word.substr(1))][time] = word.substr(0, 1);
      }
    }
  }

  std::string at(const std::string& name, std::int64_t time_ps) const {
    const auto& changes = changes_.at(name);
    const auto next = changes.upper_bound(time_ps);
    expect(next != changes.begin(), name + " has no value yet");
    return std::prev(next)->second;
  }

  // Over picoseconds, up to its last change.
  double integral(const std::string& name) const {
    double sum = 0;
    double value = 0;
    std::int64_t since = 0;
    for (const auto& [time, next] : changes_.at(name)) {
      sum += value * static_cast<double>(time - since);
      value = next == "z" ? 0 : std::stod(next);
      since = time;
    }
    return sum;
  }

 private:
  void read_header(std::istream& words) {
    for (std::string word, type, width, code; words >> word && word != "$enddefinitions";) {
      if (word == "$var") words >> type >> width >> code >> names_[code];
    }
    expect(words.good(), "the header has no end");
  }

  std::map<std::string, std::string> names_;  // by code
  std::map<std::string, std::map<std::int64_t, std::string>> changes_;
};

// Refuses slices that overlap on a track.
class Perfetto {
 public:
  struct Slice {
    std::string name;
    std::int64_t start_ns, end_ns;
    nlohmann::json arguments;
  };

  explicit Perfetto(const std::string& text) {
    const nlohmann::json trace = nlohmann::json::parse(text);
    std::map<int, std::string> tracks;
    for (const nlohmann::json& event : trace.at("traceEvents")) {
      const std::string name = event.at("name");
      const nlohmann::json& arguments = event.at("args");
      if (event.at("ph") == "X") {
        const std::int64_t start = ns(event.at("ts"));
        std::vector<Slice>& track = slices[tracks.at(event.at("tid"))];
        expect(track.empty() || track.back().end_ns <= start, name + " overlaps its neighbour");
        expect(event.at("dur") >= 0, name + " ends before it starts");
        track.push_back({name, start, start + ns(event.at("dur")), arguments});
      } else if (event.at("ph") == "C") {
        counters_[name + " " + arguments.begin().key()][ns(event.at("ts"))] = arguments.front();
      } else if (name == "thread_name") {
        tracks[event.at("tid")] = arguments.at("name");
      }
    }
  }

  std::vector<std::string> names(const std::string& track) {
    std::vector<std::string> found;
    for (const Slice& slice : slices[track]) found.push_back(slice.name);
    return found;
  }

  std::int64_t counter(const std::string& name, std::int64_t time_ps) const {
    const auto& values = counters_.at(name);
    const auto next = values.upper_bound(time_ps / 1000);
    return next == values.begin() ? 0 : std::prev(next)->second;
  }

  std::map<std::string, std::vector<Slice>> slices;  // by track

 private:
  static std::int64_t ns(double microseconds) { return std::llround(microseconds * 1000); }

  std::map<std::string, std::map<std::int64_t, std::int64_t>> counters_;
};

}  // namespace vp_npu::test
