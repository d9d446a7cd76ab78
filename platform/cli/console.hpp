// What the program says beside its results.
#pragma once

#include <string>
#include <vector>

#include "platform/cli/options/options.hpp"

namespace vp_npu {

class OutputError;

// A closed standard stream's number would go to the next file opened. It stays unusable instead.
void reserve_standard_streams();

// Writes to standard output. Throws std::runtime_error if that fails, as on a closed pipe.
void print_output(const std::string& text);

// A line on standard error, if the options ask for that level.
void log_line(const Options& options, LogLevel level, const std::string& text);

// With how to choose another place, and what became of the files.
void log_output_error(const Options& options, const OutputError& error);

// The summary lists the notices, so they are not repeated where it will appear.
void log_notices(const Options& options, const std::vector<std::string>& notices);

// `text` with the control characters that would drive a terminal escaped.
std::string inert(const std::string& text);

}  // namespace vp_npu
