// Which of the toolkit's headers a kernel calls for, and what stands in for those that NVRTC lacks.
#pragma once

#include "engine/source/kernel_extraction.h"

namespace warpdial::source {

struct DeviceHeader;

class Libraries {
 public:
  /// With nothing in `needed`, the whole unit counts. Both must outlive this.
  Libraries(const Unit& unit, const std::set<const Declaration*>& needed, HostHeaders host);

  /// Whether the program's own include of this system header stays.
  bool keeps(std::string_view include) const;
  /// Absent for a namespace that is none of the toolkit's.
  std::optional<bool> usesNamespace(std::string_view name) const;
  bool mayNeedHostHeaders() const;
  std::string preamble() const;

 private:
  bool isCalledFor(const DeviceHeader& header) const;
  bool mayUseHostHeader(std::string_view include) const;
  /// The code uses the name, and does not define it.
  bool lacks(std::string_view name) const;
  bool includes(std::string_view ending) const;
  std::string partsOfCub() const;
  std::string oldSpellings() const;
  std::string standIns() const;

  const Unit& unit_;
  const std::set<const Declaration*>& needed_;
  HostHeaders host_;
  std::set<std::string, std::less<>> names_;
  std::set<std::string, std::less<>> standardNames_;
};

}  // namespace warpdial::source
