// Bytes and responses, through the interconnect to the DRAM.
#include <numeric>

#include "models/common/plain_access.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/memory/memory_rig.hpp"

namespace vp_npu::test::memory {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr Address kCapacity = 16 * kGiB;

Bytes counting(std::size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), 1);
  return bytes;
}

TileExtension tile_of(Direction direction, const Shape& shape, Bytes& data, std::int64_t row_pitch,
                      std::int64_t plane_pitch) {
  TileExtension tile;
  tile.direction = direction;
  tile.shape = shape;
  tile.data = data.data();
  tile.data_row_pitch = row_pitch;
  tile.data_plane_pitch = plane_pitch;
  return tile;
}

Bytes peek(MemoryRig& rig, Address address, std::int64_t size) {
  Bytes bytes(size, 0xEE);
  CHECK(debug_access(rig.target(), Direction::kRead, address, bytes.data(), size));
  return bytes;
}

void run(const std::function<void()>& body) {
  bool finished = false;
  spawn([&] {
    body();
    finished = true;
  });
  sc_core::sc_start();
  CHECK(finished);
}

TEST_CASE("DRAM tiles keep the pitches of both sides, and gather planes") {
  MemoryRig rig;
  run([&] {
    constexpr Address kBase = 8 * kGiB - 1;  // the first run crosses a page of the storage
    const Shape shape{2, 2, 3, 3, 100000};
    Bytes source = counting(30);
    TileExtension store = tile_of(Direction::kWrite, shape, source, 4, 10);
    CHECK(rig.send(kBase, store) == tlm::TLM_OK_RESPONSE);
    CHECK(peek(rig, kBase - 1, 7) == Bytes{0, 1, 2, 0, 5, 6, 0});
    CHECK(peek(rig, kBase + 200000, 5) == Bytes{21, 22, 0, 25, 26});

    Bytes loaded(12);
    TileExtension load = tile_of(Direction::kRead, shape, loaded, 2, 4);
    rig.send(kBase, load);
    CHECK(loaded == Bytes{1, 2, 5, 6, 11, 12, 15, 16, 21, 22, 25, 26});

    const std::vector<std::uint32_t> indices{2, 7, 0};
    load.plane_indices = indices.data();
    rig.send(kBase, load);
    CHECK(loaded == Bytes{21, 22, 25, 26, 0, 0, 0, 0, 1, 2, 5, 6});
  });
}

TEST_CASE("Plain DRAM accesses take time and debug accesses do not") {
  MemoryRig rig;
  run([&] {
    Bytes written = counting(200000);
    Bytes read(written.size());
    CHECK(debug_access(rig.target(), Direction::kWrite, 77, written.data(), 100000));
    CHECK(now_ns() == 0);
    CHECK(timed_access(rig.target(), Direction::kWrite, 100077, &written[100000], 100000));
    CHECK(timed_access(rig.target(), Direction::kRead, 77, read.data(), 200000));
    CHECK(read == written);
    CHECK(now_ns() > 300000 / 34.128);
  });
}

TEST_CASE("A DRAM tile takes the same time with data and without") {
  MemoryRig with_data;
  MemoryRig without;
  const std::vector<Shape> shapes{{64, 1, 0, 3, 8192}, {100, 50, 4096, 3, kMiB}, {7, 2, 9, 3, 64}};
  double without_ns = 0;
  spawn([&] {
    for (const Shape& shape : shapes) without.time_ns(Direction::kRead, {40, shape});
    without_ns = now_ns();
  });
  double with_ns = 0;
  run([&] {
    const std::vector<std::uint32_t> indices{900, 3, 3};
    Bytes data(100);
    for (const Shape& shape : shapes) {
      TileExtension tile = tile_of(Direction::kRead, shape, data, 0, 0);
      tile.plane_indices = indices.data();
      with_data.send(40, tile);
    }
    with_ns = now_ns();
  });
  CHECK(with_ns > 0);
  CHECK(with_ns == without_ns);
}

TEST_CASE("The DRAM refuses what lies outside it, and changes nothing") {
  MemoryRig rig;
  run([&] {
    constexpr std::int64_t kHuge = std::int64_t{1} << 62;
    Bytes data = counting(8);
    const std::vector<Region> outside{{kCapacity - 7, {8}},   {~Address{0}, {8}},
                                      {0, {8, 2, kCapacity}}, {0, {8, 5, kHuge}},
                                      {0, {kHuge, kHuge, 0}}, {64, {8, 2, -8}}};
    for (const Region& region : outside) {
      TileExtension tile = tile_of(Direction::kWrite, region.shape, data, 0, 0);
      CHECK(rig.send(region.address, tile) == tlm::TLM_ADDRESS_ERROR_RESPONSE);
    }
    const std::uint32_t index = 16;
    TileExtension gather = tile_of(Direction::kRead, {8, 1, 0, 1, kGiB}, data, 0, 0);
    gather.plane_indices = &index;
    CHECK(rig.send(0, gather) == tlm::TLM_ADDRESS_ERROR_RESPONSE);
    CHECK_FALSE(timed_access(rig.target(), Direction::kWrite, kCapacity - 7, data.data(), 8));
    CHECK_FALSE(debug_access(rig.target(), Direction::kRead, kCapacity, data.data(), 8));

    CHECK(peek(rig, 0, 8) == Bytes(8));
    CHECK(peek(rig, kCapacity - 8, 8) == Bytes(8));
    CHECK(rig.read_ns(kCapacity - 8, 8) == Approx(42.7).margin(0.1));  // a closed bank, no queue
  });
}

TEST_CASE("The DRAM acknowledges tiles, and refuses DMI, byte enables and streaming") {
  MemoryRig rig;
  run([&] {
    TileExtension question;
    CHECK(rig.send(0, question) == tlm::TLM_OK_RESPONSE);
    CHECK(question.acknowledged);
    CHECK(now_ns() == 0);

    Bytes data(8);
    tlm::tlm_generic_payload payload;
    payload.set_read();
    payload.set_data_ptr(data.data());
    payload.set_data_length(8);
    tlm::tlm_dmi dmi;
    CHECK_FALSE(rig.socket->get_direct_mem_ptr(payload, dmi));

    sc_core::sc_time delay;
    payload.set_streaming_width(4);
    rig.socket->b_transport(payload, delay);
    CHECK(payload.get_response_status() == tlm::TLM_BURST_ERROR_RESPONSE);
    payload.set_streaming_width(8);
    payload.set_byte_enable_ptr(data.data());
    payload.set_byte_enable_length(8);
    rig.socket->b_transport(payload, delay);
    CHECK(payload.get_response_status() == tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
  });
}

}  // namespace
}  // namespace vp_npu::test::memory
