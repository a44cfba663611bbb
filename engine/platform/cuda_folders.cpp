#include "engine/platform/cuda_folders.h"

#include <fmt/core.h>

#include "engine/base/text.h"
#include "engine/platform/cuda_versions.h"
#include "engine/platform/process.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::string_view kHelperName = "libnvrtc-builtins.so.";

bool isThere(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

fs::path realPath(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(path, ignored);
}

/// The entries whose names start with `prefix`, in reverse order of name: the first is usually the newest version.
Paths entriesOf(const fs::path& folder, std::string_view prefix) {
  Paths found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry); entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) found.push_back(entry->path());
  }
  std::ranges::sort(found, std::greater());
  return found;
}

/// A toolkit and a conda environment keep their files under targets/, with links to some of them above.
Paths withTargets(Paths roots) {
  for (const fs::path& root : Paths(roots))
    std::ranges::copy(entriesOf(root / "targets", ""), std::back_inserter(roots));
  return roots;
}

std::optional<fs::path> findLibrary(const Paths& roots, const std::string& name) {
  for (const fs::path& root : withTargets(roots)) {
    for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "extras/CUPTI/lib64"}) {
      if (isThere(root / folder / name)) return root / folder / name;
    }
  }
  return std::nullopt;
}

Paths includesOf(const Paths& roots) {
  Paths includes;
  for (const fs::path& root : withTargets(roots)) {
    for (const char* folder : {"include", "include/cccl"}) {
      const fs::path path = realPath(root / folder);
      const auto has = [&](const char* mark) { return isThere(path / mark); };
      if (std::ranges::any_of(std::array{"cuda_fp16.h", "crt/mma.h", "cuda/std", "nv/target", "curand_kernel.h"},
                              has) &&
          std::ranges::count(includes, path) == 0)
        includes.push_back(path);
    }
  }
  const bool complete =
      std::ranges::any_of(includes, [](const fs::path& path) { return isThere(path / "cuda_fp16.h"); });
  if (!complete) return {};
  return includes;
}

/// The wheels of CUDA 13 share one folder; those of 12 have one each.
Paths wheelRoots(const fs::path& packages, int major) {
  return entriesOf(packages / "nvidia", major == 13 ? "cu13" : "cuda_");
}

/// NVRTC's helper library has the version in its name. Without one, it is taken to be the last of its major version.
int versionOf(const NvrtcInstall& install) {
  const int latest = cudaVersion(install.major, 9);
  const Paths helpers = helpersOf(install);
  if (helpers.empty()) return latest;
  return parseCudaVersion(helpers.front().filename().string().substr(kHelperName.size())).value_or(latest);
}

/// The driver is started only where its answer can change the order.
void putBestFirst(std::vector<NvrtcInstall>& installs) {
  const auto differs = [&](const NvrtcInstall& other) { return versionOf(other) != versionOf(installs.front()); };
  const bool asksDriver = std::ranges::any_of(installs, differs);
  std::ranges::stable_sort(installs, {}, [&](const NvrtcInstall& install) {
    return std::pair(asksDriver && !installedDriver().suits(versionOf(install)), missingHeadersOf(install).size());
  });
}

class Finder {
 public:
  std::vector<NvrtcInstall> run() {
    Paths built;
    for (const std::string_view root : split(WARPDIAL_CUDA_ROOTS, ':')) {
      if (!root.empty()) built.emplace_back(root);
    }
    if (const auto own = ownWheelFolder()) addWheels(*own, "the wheels that Warpdial installed");
    // Warpdial's own wheel has this program in PACKAGES/warpdial/native/bin.
    const fs::path native = ownExecutable().parent_path().parent_path();
    if (native.filename() == "native") addWheels(native.parent_path().parent_path());
    for (const fs::path& prefix : foldersIn("VIRTUAL_ENV")) addPython(prefix);
    for (const fs::path& packages : foldersIn("PYTHONPATH")) addWheels(packages);
    for (const fs::path& prefix : foldersIn("CONDA_PREFIX")) {
      add({prefix}, "a conda environment");
      addPython(prefix);
    }
    // The build takes wheels only where the toolkit does not suit the GPU.
    if (!built.empty() && built[0].parent_path().filename() == "nvidia") add(built, "the wheels of the build");
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) add(foldersIn(variable), kToolkit);
    if (const auto nvcc = findOnPath("nvcc")) addPrefix(realPath(*nvcc).parent_path().parent_path());
    for (const fs::path& folder : foldersIn("LD_LIBRARY_PATH")) addLibraryFolder(folder);
    add(built, kToolkit);
    for (const char* prefix : {"/usr/local/cuda", "/opt/cuda", "/usr"}) addPrefix(prefix);
    for (const fs::path& prefix : entriesOf("/usr/local", "cuda-")) addPrefix(prefix);
    for (const fs::path& home : foldersIn("HOME")) addPython(home / ".local");
    for (const fs::path& folder : foldersIn("PATH")) {
      if (!isThere(folder / "python3")) continue;
      addPython(folder.parent_path());
      for (const fs::path& prefix : entriesOf(folder.parent_path() / "versions", "3")) addPython(prefix);  // pyenv
    }
    addPython("/usr/local");

    putBestFirst(found_);
    for (const int major : {13, 12})
      found_.push_back({.library = nameOf(major), .major = major, .origin = "the system's library path"});
    return found_;
  }

 private:
  static constexpr const char* kToolkit = "a CUDA Toolkit";
  static constexpr const char* kWheels = "NVIDIA's wheels";

  static std::string nameOf(int major) { return fmt::format("libnvrtc.so.{}", major); }

  void add(const Paths& roots, const char* origin) {
    for (const int major : {13, 12}) {
      const auto library = findLibrary(roots, nameOf(major));
      const auto isSame = [&](const NvrtcInstall& known) { return realPath(known.library) == realPath(*library); };
      if (library && std::ranges::none_of(found_, isSame))
        found_.push_back(
            {.library = *library, .major = major, .origin = origin, .roots = roots, .includes = includesOf(roots)});
    }
  }

  void addPrefix(const fs::path& prefix) {
    const char* origin = kToolkit;
    if (prefix == "/usr") {
      origin = "the distribution's package";
    } else if (isThere(prefix / "conda-meta")) {
      origin = "a conda environment";
    }
    add({prefix}, origin);
  }

  void addLibraryFolder(const fs::path& folder) {
    const fs::path root = (folder / "..").lexically_normal().parent_path();
    if (root.parent_path().filename() == "nvidia") {
      addWheels(root.parent_path().parent_path());
    } else {
      addPrefix(root);
    }
  }

  void addWheels(const fs::path& packages, const char* origin = kWheels) {
    for (const int major : {13, 12}) add(wheelRoots(packages, major), origin);
  }

  void addPython(const fs::path& prefix) {
    for (const fs::path& version : entriesOf(prefix / "lib", "python3")) {
      for (const char* packages : {"site-packages", "dist-packages"}) addWheels(version / packages);
    }
  }

  std::vector<NvrtcInstall> found_;
};

NvrtcInstall chosenInstall(const fs::path& library, const std::vector<NvrtcInstall>& others) {
  const fs::path root = library.parent_path().parent_path();
  const int major = library.filename().string().find(".so.12") != std::string::npos ? 12 : 13;
  NvrtcInstall install{.library = library, .origin = "WARPDIAL_NVRTC"};
  if (root.parent_path().filename() == "nvidia") {
    install.roots = wheelRoots(root.parent_path().parent_path(), major);
  } else if (root.is_absolute()) {
    install.roots = {root};
  }
  install.includes = includesOf(install.roots);
  for (const NvrtcInstall& other : others) {
    if (install.includes.empty() && other.major == major) install.includes = other.includes;
    std::ranges::copy(other.roots, std::back_inserter(install.roots));
  }
  return install;
}

}  // namespace

std::vector<NvrtcInstall> findNvrtcInstalls() {
  std::vector<NvrtcInstall> found = Finder().run();
  if (const auto chosen = environmentVariable("WARPDIAL_NVRTC")) return {chosenInstall(*chosen, found)};
  return found;
}

std::vector<std::string> missingHeadersOf(const NvrtcInstall& install) {
  std::vector<std::string> missing{"cuda_fp16.h", "crt/mma.h", "cuda/std"};
  std::erase_if(missing, [&](const std::string& header) {
    return std::ranges::any_of(install.includes, [&](const fs::path& folder) { return isThere(folder / header); });
  });
  return missing;
}

Paths helpersOf(const NvrtcInstall& install) {
  if (!install.library.has_parent_path()) return {};
  return entriesOf(realPath(install.library).parent_path(), kHelperName);
}

Paths readableFolders(const NvrtcInstall& install) {
  Paths folders = install.includes;
  for (const fs::path& folder : install.includes) folders.push_back(realPath(folder / "cuda_fp16.h").parent_path());
  if (install.library.has_parent_path()) return folders;
  // The system's loader looks for NVRTC's helper libraries during the first compile.
  std::ranges::copy(foldersIn("LD_LIBRARY_PATH"), std::back_inserter(folders));
  folders.insert(folders.end(), {"/etc/ld.so.cache", "/usr/lib", "/usr/lib64", "/usr/local/lib"});
  return folders;
}

std::vector<std::string> findCuptis() {
  std::vector<std::string> found;
  const int driver = majorOfCuda(installedDriver().version);
  // That of the driver's own version knows its GPUs best, and that of a later one does not start.
  for (const int major : {13, 12}) {
    if (driver != 0 && major > std::max(driver, 12)) continue;
    const std::string name = fmt::format("libcupti.so.{}", major);
    for (const NvrtcInstall& install : findNvrtcInstalls()) {
      const auto library = findLibrary(install.roots, name);
      if (library && std::ranges::count(found, library->string()) == 0) found.push_back(library->string());
    }
    found.push_back(name);
  }
  return found;
}

std::optional<fs::path> ownWheelFolder() {
  if (const auto data = dataDirectory()) return *data / "wheels";
  return std::nullopt;
}

}  // namespace warpdial
