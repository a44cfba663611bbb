#include "ui/source/outline_reader.h"

#include "engine/base/error.h"

namespace warpdial::ui {

OutlineReader::Reading OutlineReader::readNow(const Plan& plan) {
  Reading reading;
  for (const ptx::Function& function : plan.kernel->module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) reading.compiledLines.insert(instruction.line);
  }
  reading.compiledLines.erase(0);
  Program program = plan.program();
  program.compiler = plan.kernel->compiler.value_or(program.compiler);
  try {
    reading.outline =
        source::outlineOf(*plan.manifest, program, plan.kernel->name, targetFor(plan.profile.compiledFor()));
  } catch (const Error&) {
    return reading;  // The text is too large to follow. It is shown whole.
  }
  // The compiler has the last word on what is dead.
  std::erase_if(reading.outline.folds, [&](source::LineRange fold) {
    const auto next = reading.compiledLines.lower_bound(fold.first);
    return next != reading.compiledLines.end() && fold.contains(*next);
  });
  return reading;
}

void OutlineReader::read(const std::shared_ptr<const Result>& result) {
  const Plan& plan = result->plan;
  if (plan.kernel == kernel_ && plan.manifest == manifest_) return;
  const bool isOtherText = !manifest_ || manifest_->program.source != plan.manifest->program.source;
  if (isOtherText) forget();
  kernel_ = plan.kernel;
  manifest_ = plan.manifest;
  const uint64_t generation = ++generation_;
  // These are short, and would otherwise be seen unfolded for a moment.
  if (isOtherText && plan.manifest->isBuiltIn()) {
    receive(readNow(plan));
    return;
  }
  isPending_ = true;
  pool_.clear();
  pool_.start([this, plan, generation] {
    QMetaObject::invokeMethod(this, [this, generation, reading = readNow(plan)] {
      if (generation == generation_) receive(reading);
    });
  });
}

void OutlineReader::receive(const Reading& reading) {
  outline_ = reading.outline;
  compiledLines_ = reading.compiledLines;
  isPending_ = false;
  Q_EMIT outlineRead();
}

void OutlineReader::forget() {
  ++generation_;
  outline_ = {};
  compiledLines_.clear();
  kernel_ = nullptr;
  manifest_ = nullptr;
  isPending_ = false;
}

}  // namespace warpdial::ui
