// A program as JSON, for a user's file and for the modules of a recorded run alike.
#pragma once

#include "engine/experiment/json.h"
#include "engine/experiment/program.h"

#include <functional>
#include <span>

namespace warpdial {

/// `place` gives what stands for a PTX text that is stored elsewhere in the file.
Json programJson(const Program& program, const std::function<Json(const std::shared_ptr<const Blob>&)>& place = {});
/// The program comes back isolated. No text of the file ever becomes a compiler option but a macro's name and value.
/// `data` and `modules` are what its PTX and its source may name by position.
Program readProgram(const Field& field, std::span<const std::shared_ptr<const Blob>> data = {},
                    std::span<const Program> modules = {});

/// A position in the file's list of that name, which has `count` items.
size_t readPosition(const Field& field, size_t count, std::string_view list);
/// A name or a message that is to be printed, so that it must not steer a terminal.
std::string readLabel(const Field& field);

std::string readBase64(const Field& field);
std::string readSource(const Field& field);

}  // namespace warpdial
