#include "traces/report/page.hpp"

#include <array>
#include <nlohmann/json.hpp>
#include <string_view>

namespace vp_npu {
namespace {

struct Asset {
  std::string_view name, text;
};

constexpr std::array kAssets{
#include "report_assets.inc"
};

// The policy keeps the page off the network, whatever its data holds.
constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>vp_npu</title>
)";

void write_assets(std::string_view prefix, std::ostream& out) {
  for (const Asset& asset : kAssets) {
    if (asset.name.substr(0, prefix.size()) == prefix) out << asset.text;
  }
}

}  // namespace

void write_page(Page page, const nlohmann::ordered_json& data, std::ostream& out) {
  constexpr std::array kScripts{"run", "sweep", "diff"};
  out << kHead << "<style>\n";
  write_assets("style", out);
  out << "</style>\n<main><noscript>This report needs JavaScript.</noscript></main>\n"
         R"(<script type="application/json" id="data">)";
  // Without a "<", no text can end the element.
  for (const char letter : data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {
    if (letter == '<') {
      out << "\\u003c";
    } else {
      out.put(letter);
    }
  }
  out << "</script>\n<script>\n'use strict';\n";
  write_assets("common", out);
  write_assets(kScripts.at(static_cast<std::size_t>(page)), out);
  out << "show(JSON.parse(document.getElementById('data').textContent));\n</script>\n</html>\n";
}

}  // namespace vp_npu
