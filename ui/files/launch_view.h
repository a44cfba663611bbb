// A file's kernel, launch, arguments and compiler options, each with where it came from. Any of them can be typed over.
#pragma once

#include <QTableWidget>

#include "ui/model/experiment_model.h"

namespace warpdial::ui {

class LaunchView : public QTableWidget {
  Q_OBJECT

 public:
  explicit LaunchView(ExperimentModel& experiment);
  /// Acts as if the user had typed `text` in the row `name`. Empty text gives the choice back to the file.
  void enter(const std::string& name, const std::string& text);

 Q_SIGNALS:
  void entryRefused(const std::string& reason);

 private:
  using Setter = std::function<void(FileRequest&, const std::string&)>;
  /// `opened` and `kernel` are null while the file does not compile.
  void present(const FileRequest& request, const std::vector<std::string>& kernels, const OpenedFile* opened,
               const CompiledKernel* kernel);
  void addRow(const std::string& name, const std::string& value, std::optional<Proposal::Basis> basis,
              const QString& help, Setter set);
  void addKernelRow(const std::vector<std::string>& kernels, const OpenedFile* opened);
  void addProposal(const Proposal& proposal);
  void addCluster(const CompiledKernel* kernel);
  void addOptions();

  ExperimentModel* experiment_;
  FileRequest request_;
  std::vector<std::pair<std::string, Setter>> rows_;
};

}  // namespace warpdial::ui
