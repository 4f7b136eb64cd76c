// An Archive's stream to and from bytes in memory.
#pragma once

#include <algorithm>
#include <memory>

#include "solver/checkpoint/archive.h"

namespace wavetile {

// The bytes that `save` passes to the stream that it is given.
template <class Save>
Bytes saved_to_memory(const Save& save, std::size_t expected_bytes = 0) {
  Bytes saved;
  saved.reserve(expected_bytes);
  save([&](std::span<std::byte> bytes) { saved.insert(saved.end(), bytes.begin(), bytes.end()); });
  return saved;
}

// A stream that reads `saved`, which must outlive it. It throws RunError at their end.
inline Archive::Stream stream_from(std::span<const std::byte> saved) {
  return [rest = std::make_shared<std::span<const std::byte>>(saved)](std::span<std::byte> bytes) {
    if (bytes.size() > rest->size()) throw RunError("it is cut short");
    std::ranges::copy(rest->first(bytes.size()), bytes.begin());
    *rest = rest->subspan(bytes.size());
  };
}

}  // namespace wavetile
