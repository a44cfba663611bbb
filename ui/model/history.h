// Undo and redo: the kernel, where its controls stood, and the text and launch of a user's file.
#pragma once

#include <chrono>
#include <deque>

#include "engine/experiment/settings.h"

namespace warpdial::ui {

class History {
 public:
  struct State {
    std::shared_ptr<const Manifest> kernel{};  ///< Null for the user's file.
    std::shared_ptr<const FileRequest> file{};
    Settings settings;
    std::string axis;
  };
  using Clock = std::chrono::steady_clock;

  /// Changes of one `kind` in quick succession, such as a drag or typing, make one step. An empty kind never joins.
  /// Returns whether the state is a new one.
  bool record(State state, const std::string& kind, Clock::time_point now = Clock::now());
  /// A file's controls settle only once it has opened.
  void amend(const Settings& settings);
  /// A file's states go when another is opened.
  void forgetFile();

  bool canUndo() const { return present_ > 0; }
  bool canRedo() const { return present_ + 1 < states_.size(); }
  State undo() { return goTo(present_ - 1); }
  State redo() { return goTo(present_ + 1); }

 private:
  State goTo(size_t index);

  std::deque<State> states_;
  size_t present_ = 0;
  std::string kind_;
  Clock::time_point time_;
};

/// Whether they mean the same launch of the same text.
bool areAlike(const FileRequest& one, const FileRequest& other);

}  // namespace warpdial::ui
