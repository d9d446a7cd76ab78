#include "models/dram/timing/address_map.hpp"

namespace vp_npu {
namespace {

constexpr int kRowBits = 16;  // of one die; a larger capacity repeats the map

int low_bits(Address value, int bits) {
  return static_cast<int>(value & ((Address{1} << bits) - 1));
}

// The XOR of all `bits`-wide fields of `value`.
int fold(Address value, int bits) {
  if (bits == 0) return 0;
  for (int shift = bits; shift < 64; shift *= 2) value ^= value >> shift;
  return low_bits(value, bits);
}

Address xor_of_fields(Address value, const std::vector<int>& first_bits) {
  Address result = 0;
  for (const int bit : first_bits) result ^= value >> bit;
  return result;
}

}  // namespace

AddressMap::AddressMap(const DramConfig& config)
    : geometry_(config.geometry), mapping_(config.mapping), channels_(config.channels) {
  if (config.bank_hash) {
    // An odd factor of the channel count spreads power-of-two strides without help.
    while ((channels_ >> channel_hash_bits_) % 2 == 0) ++channel_hash_bits_;
  } else {
    geometry_.group_hash_bits.clear();
    geometry_.bank_hash_bits.clear();
  }
}

DramLocation AddressMap::locate(Address address) const {
  const Address granule = address / kGranuleBytes;
  const Address turn = granule / channels_;
  const Address in_channel = turn * kGranuleBytes;
  const Address page = in_channel >> (kBurstBits + geometry_.group_bits + geometry_.column_bits);
  Address bank = page;
  Address row = page >> geometry_.bank_bits;
  if (mapping_ == AddressMapping::kRowColumnBank) {
    bank = turn;
  } else if (mapping_ == AddressMapping::kBankRowColumn) {
    bank = page >> kRowBits;
    row = bank >> geometry_.bank_bits << kRowBits | low_bits(page, kRowBits);
  }
  return {static_cast<int>(granule % channels_) ^ fold(turn, channel_hash_bits_),
          low_bits(bank ^ xor_of_fields(in_channel, geometry_.bank_hash_bits), geometry_.bank_bits),
          static_cast<std::int64_t>(row), static_cast<int>(address % kGranuleBytes / kBurstBytes),
          low_bits(xor_of_fields(in_channel, geometry_.group_hash_bits), geometry_.group_bits)};
}

}  // namespace vp_npu
