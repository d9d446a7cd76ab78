// The schema of each kind of file, for the component models of a catalogue.
#pragma once

#include "models/arch/hardware.hpp"
#include "platform/cli/schema/key_schemas.hpp"

namespace vp_npu::schema {

// By dotted key, as `nested` takes them.
Json workload_key_schemas(const Catalogue& catalogue);
Json hardware_key_schemas(const Catalogue& catalogue);  // without those about the file itself

// A size in a graph, and the value of a free-form key of its section.
Json graph_size();
Json graph_value(const std::string& key);

// `pointer` is where it will stand in its file.
Json workload_schema(const Catalogue& catalogue, const std::string& pointer = "#");
Json hardware_schema(const Catalogue& catalogue);
Json sweep_schema(const Catalogue& catalogue);

}  // namespace vp_npu::schema
