// nvcc's command line, as files and options.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpdial {

class NvccArguments {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// Reads any options files. Fails for an option that lacks its value.
  explicit NvccArguments(const std::vector<std::string>& words);

  std::vector<std::string> files;

  // An option goes by its short name, as "I" or "arch", however it was spelled.
  bool has(Names names) const;
  /// The value of the last one.
  std::optional<std::string> value(std::string_view name) const;
  /// The items of all their values, which are lists with commas.
  std::vector<std::string> items(std::string_view name) const;
  void remove(Names names);

  /// The options, as they were spelled.
  std::vector<std::string> words() const;

  /// Whether nvcc compiles that file as CUDA, and whether it compiles it at all.
  bool isCuda(const std::string& file) const;
  bool isSource(const std::string& file) const;
  bool isRelocatable() const;

 private:
  struct Option {
    std::string name{};
    std::string value{};
    std::vector<std::string> words{};
  };

  void read(const std::vector<std::string>& words, int depth);

  std::vector<Option> options_;
};

}  // namespace warpdial
