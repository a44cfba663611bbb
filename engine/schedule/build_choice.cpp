#include "engine/schedule/build_choice.h"

#include "engine/plan/builds.h"
#include "engine/plan/compiler.h"
#include "engine/schedule/rest.h"

namespace warpdial {

Program BuildChoice::programFor(const Settings& settings, const Profile& profile) const {
  return programAt(*shipped_, resolve(*shipped_, settings, profile), profile);
}

BuildChoice::SharedManifest BuildChoice::known(const SharedManifest& quick, const Settings& settings,
                                               const Profile& profile) {
  if (quick != quick_) {
    quick_ = quick;
    shipped_ = builtBy(*quick, CompilerKind::Nvcc);
    fallback_ = nullptr;
    answers_.clear();
  }
  if (fallback_) return fallback_;
  const Program program = programFor(settings, profile);
  const auto answer = answers_.find(programKey(program, profile.compiledFor()));
  if (answer == answers_.end()) return nullptr;
  // The compiler forgets its oldest kernels.
  if (answer->second == shipped_ && !compiler_->has(program, profile.compiledFor())) return nullptr;
  return answer->second;
}

BuildChoice::SharedManifest BuildChoice::await(const Settings& settings, const Profile& profile,
                                               const std::stop_token& stop) {
  const Program program = programFor(settings, profile);
  compiler_->stopNvccButFor(program, profile.compiledFor());
  // A slider that is being dragged through a constant's values must not start nvcc at each of them.
  constexpr std::chrono::milliseconds kRest{150};
  if (!answers_.empty() && !quick_->program.isolated) rest(kRest, stop);
  SharedManifest answer = preferNvcc(quick_, settings, profile, *compiler_, stop);
  if (answer->program.compiler == CompilerKind::Nvcc) {
    answer = shipped_;
  } else if (answers_.empty() && !quick_->program.isolated) {
    fallback_ = answer;
  }
  answers_[programKey(program, profile.compiledFor())] = answer;
  return answer;
}

}  // namespace warpdial
