#include "engine/explore/device.h"

#include "engine/gpu/local_gpu.h"

namespace warpdial {
namespace {

Profile capped(Profile profile, const DeviceRequest& request) {
  profile.freeBytes = std::min(profile.freeBytes, request.memoryCapBytes.value_or(profile.freeBytes));
  return profile;
}

Profile findLiveGpu(const std::string& id) {
  if (!parseInteger(id)) {
    std::vector<std::string> ids;
    for (const Profile& profile : storedProfiles()) ids.push_back(profile.id);
    fail("there is no device '{}'; give a GPU's number or a stored profile: {}", id, join(ids, ", "));
  }
  const GpuSurvey survey = surveyGpus();
  for (const FoundGpu& gpu : survey.gpus) {
    if (gpu.profile.id != id) continue;
    if (gpu.problem) fail("GPU {} ({}) cannot be used: {}", id, gpu.profile.name, *gpu.problem);
    return gpu.profile;
  }
  fail("there is no GPU {}: {}", id, survey.problem.value_or("this machine has " + counted(survey.gpus.size(), "GPU")));
}

Device openLive(const Profile& found, const DeviceRequest& request) {
  const auto gpu = std::make_shared<LocalGpu>(found, request.memoryCapBytes);
  return {gpu->profile(), gpu, {}};
}

}  // namespace

Device openDevice(const DeviceRequest& request) {
  if (const Profile* stored = findStoredProfile(request.id)) return {capped(*stored, request), nullptr, {}};
  if (!request.id.empty()) return openLive(findLiveGpu(request.id), request);
  const GpuSurvey survey = surveyGpus();
  std::vector<std::string> problems;
  if (survey.problem) problems.push_back(*survey.problem);
  for (const FoundGpu& gpu : survey.gpus) {
    try {
      if (gpu.problem) throw Error(*gpu.problem);
      return openLive(gpu.profile, request);
    } catch (const Error& error) {
      problems.push_back(fmt::format("{} cannot be used: {}", gpu.profile.name, error.what()));
    }
  }
  return {capped(defaultProfile(), request), nullptr, join(problems, "; ")};
}

Profile describeDevice(const DeviceRequest& request) {
  const Profile* stored = request.id.empty() ? &defaultProfile() : findStoredProfile(request.id);
  return capped(stored != nullptr ? *stored : findLiveGpu(request.id), request);
}

}  // namespace warpdial
