#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "records/record_sink.h"

namespace aclprof::vendor {

// The files of one stream, by their numbers.
using Slices = std::map<uint32_t, std::filesystem::path>;

// The streams in a part's data/ folder, by what precedes ".slice_".
std::map<std::string, Slices> ListStreams(const std::filesystem::path& part);

// Maps a stream's slices one after another, and tells `sink` of those that are damaged.
class SliceReader {
 public:
  SliceReader(Slices slices, RecordSink& sink) : slices_(std::move(slices)), sink_(sink) {}

  bool done() const { return slices_.empty(); }
  std::optional<MappedFile> Next();

  // Whether the last slice does not go on where the one before it stopped.
  bool after_hole() const { return after_hole_; }

  // Says what is wrong with the last slice.
  void Note(std::string_view problem, uint64_t lost_bytes);

 private:
  Slices slices_;  // Those still to come.
  RecordSink& sink_;
  std::filesystem::path path_;
  uint32_t number_ = 0;
  bool after_hole_ = false;
  bool cut_ = false;
};

uint64_t TotalBytes(const Slices& slices);

}  // namespace aclprof::vendor
