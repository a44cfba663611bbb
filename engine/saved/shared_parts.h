// The modules and the data that the launches of a saved run share. Each is written once, and named by its position.
#pragma once

#include "engine/experiment/json.h"
#include "engine/experiment/program.h"

namespace warpdial {

using Blobs = std::vector<std::shared_ptr<const Blob>>;

/// Each launch holds a copy of its module's source in memory, so a small file could otherwise ask for any amount.
constexpr uint64_t kMostUsedSourceBytes = uint64_t{2} << 30;

/// Of the source and the headers.
uint64_t sourceBytesOf(const Program& module);

class PartsWriter {
 public:
  size_t add(const std::shared_ptr<const Blob>& data);
  size_t add(Program module);
  /// The answer is remembered, since many launches may share the data.
  bool isZeros(const std::shared_ptr<const Blob>& data);

  const Json& modules() const { return modules_; }
  const Blobs& data() const { return data_; }

 private:
  Json modules_ = Json::array();
  Blobs data_;
  std::map<std::string, size_t> moduleIndices_;
  std::map<std::string, size_t> textIndices_;  ///< Of the first module with each source and headers.
  std::map<std::string, size_t> dataIndices_;
  std::map<std::string, bool> areZeros_;
};

class PartsReader {
 public:
  /// `data` is what was cut from the end of the file before the rest was parsed.
  explicit PartsReader(const Field& root, Blobs data = {});

  // The field is a position, or else the thing itself.
  std::shared_ptr<const Blob> data(const Field& field) const;
  Program module(const Field& field);

 private:
  void countSource(const Program& module);

  Blobs data_;
  std::vector<Program> modules_;
  uint64_t usedSourceBytes_ = 0;
};

/// Adds `data` as the last member of the JSON object in `text`, with an item on each line.
void appendData(const Blobs& data, std::string& text);

struct CutFile {
  std::string json{};
  Blobs data{};
};

/// Takes off what appendData added, since a JSON parser would take many seconds over it. Absent where the file has no
/// data, or has been laid out otherwise.
std::optional<CutFile> cutData(std::string_view bytes, std::string_view fileName);

}  // namespace warpdial
