#include "engine/platform/driver_folder.h"

#include <dlfcn.h>

#include <array>
#include <climits>
#include <memory>

#include "engine/platform/cuda_folders.h"

namespace warpdial {

std::optional<std::string> findDriverFolder() {
  const std::unique_ptr<void, int (*)(void*)> driver(dlopen(kDriverLibrary, RTLD_LAZY | RTLD_NODELETE), dlclose);
  std::array<char, PATH_MAX> folder{};
  if (!driver || dlinfo(driver.get(), RTLD_DI_ORIGIN, folder.data()) != 0) return std::nullopt;
  return folder.data();
}

}  // namespace warpdial
