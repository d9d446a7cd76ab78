#include "compiler/graph_file/listing.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <map>
#include <set>

#include "models/arch/config/spelling.hpp"

namespace vp_npu::graph_file {
namespace {

// Each costs the compiler a search, and the stream some kilobytes.
constexpr std::size_t kMostOperators = 512;

bool is_block(const Fields& fields) {
  return !fields.has("op") && (fields.has("repeat") || fields.has("operators"));
}

bool holds_attention(const Fields& block) {
  const std::vector<Fields> members = block.list("operators");
  return std::any_of(members.begin(), members.end(), [](const Fields& member) {
    return member.holds_text("op") &&
           choice_meant(member.text("op"), {"attention", "cross_attention"});
  });
}

// Only the loop's layers have a cache each.
const Fields* loop_among(const std::vector<Fields>& objects) {
  const Fields* first = nullptr;
  for (const Fields& object : objects) {
    if (!is_block(object)) continue;
    object.allow_only({"repeat", "operators"});
    if (holds_attention(object)) return &object;
    if (first == nullptr) first = &object;
  }
  return first;
}

class Lister {
 public:
  explicit Lister(const Fields::Names& kinds) : kinds_(kinds) {}

  Listing list(const std::vector<Fields>& objects) && {
    const Fields* loop = loop_among(objects);
    for (const Fields& object : objects) {
      if (&object == loop) {
        add_loop(object);
      } else if (is_block(object)) {
        write_out(object);
      } else {
        add(entry_of(object));
      }
    }
    return std::move(listing_);
  }

 private:
  void add_loop(const Fields& block) {
    listing_.layers = block.size("repeat");
    listing_.layers_place = block.place("repeat");
    section_ = Section::kBlock;
    for (const Fields& member : block.list("operators")) add(entry_of(member));
    section_ = Section::kAfter;
  }

  void write_out(const Fields& block) {
    block.allow_only({"repeat", "operators"});
    std::vector<Entry> members;
    for (const Fields& member : block.list("operators")) members.push_back(entry_of(member));
    for (std::int64_t repetition = 0; repetition < block.size("repeat"); ++repetition) {
      for (Entry member : members) {
        member.repetition = repetition;
        add(member);
      }
    }
  }

  Entry entry_of(Fields fields) {
    if (is_block(fields))
      throw InputError(fields.place(), "a repeated block holds another", "write the inner one out");
    const bool is_named = fields.has("name");
    std::string name = is_named ? fields.name("name") : "";
    if (is_named) fields.label(name);
    const std::string kind = fields.choice("op", kinds_);
    if (!is_named) {
      name = kind;
      for (int count = 2; names_.count(name) != 0; ++count) name = fmt::format("{}{}", kind, count);
      fields.label(name);
    }
    if (!names_.insert(name).second)
      fields.refuse("name", "another operator has this name", "give each its own");
    return {fields, kind, name, section_};
  }

  void add(Entry entry) {
    const Fields& fields = entry.fields;
    if (listing_.entries.size() == kMostOperators) {
      throw InputError(fields.place(), fmt::format("there are over {} operators", kMostOperators),
                       "put those that recur in the first repeated block, which is a loop");
    }
    for (const char* key : {"in", "with", "times", "queries", "keys", "values"}) {
      if (fields.holds_text(key)) entry.reads.push_back(tensor_name_in(fields.text(key)));
    }
    if (!fields.has("in") && !fields.has("queries") && !listing_.entries.empty())
      entry.reads.push_back(listing_.entries.back().writes.front());
    entry.writes.push_back(fields.has("out") ? tensor_name_in(fields.text("out")) : entry.name);
    for (const Fields& part : fields.has("parts") ? fields.list("parts") : std::vector<Fields>()) {
      if (part.holds_text("name")) entry.writes.push_back(part.text("name"));
    }
    listing_.entries.push_back(entry);
  }

  const Fields::Names& kinds_;
  Listing listing_;
  Section section_ = Section::kBefore;
  std::set<std::string> names_{"control"};  // what results call the sequencer's own work
};

// For each entry from `first` on that needs its result: the operators by way of which it does.
std::map<std::size_t, std::string> dependants(const std::vector<Entry>& entries,
                                              std::size_t first) {
  std::map<std::size_t, std::string> chains{{first, entries[first].name}};
  std::vector<std::size_t> reached{first};
  for (std::size_t at = 0; at < reached.size(); ++at) {
    const std::size_t from = reached[at];
    const auto is_written = [&](const std::string& name) {
      return holds(entries[from].writes, name);
    };
    for (std::size_t to = first; to < entries.size(); ++to) {
      const std::vector<std::string>& reads = entries[to].reads;
      if (chains.count(to) != 0 || std::none_of(reads.begin(), reads.end(), is_written)) continue;
      chains[to] = chains[from] + " -> " + entries[to].name;
      reached.push_back(to);
    }
  }
  return chains;
}

}  // namespace

Listing list_operators(const std::vector<Fields>& objects, const Fields::Names& kinds) {
  return Lister(kinds).list(objects);
}

std::string tensor_name_in(const std::string& reference) {
  return reference.substr(0, reference.find('['));
}

void refuse_late_writer(const Listing& listing, std::size_t reader, const std::string& tensor,
                        const Origin& place) {
  const std::vector<Entry>& entries = listing.entries;
  std::size_t writer = reader;
  while (writer < entries.size() && !holds(entries[writer].writes, tensor)) ++writer;
  if (writer == entries.size()) return;
  const std::map<std::size_t, std::string> chains = dependants(entries, reader);
  if (const auto chain = chains.find(writer); chain != chains.end()) {
    throw InputError(
        place, fmt::format("the graph has a cycle: {} -> {}", chain->second, entries[reader].name),
        "read a tensor that an earlier operator writes");
  }
  throw InputError(place, "it is read before " + entries[writer].fields.place().key + " writes it",
                   "operators run in the order of the list, so move that one up");
}

}  // namespace vp_npu::graph_file
