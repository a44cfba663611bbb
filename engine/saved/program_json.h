// A program as JSON, for a user's file and for the modules of a recorded run alike.
#pragma once

#include "engine/experiment/json.h"
#include "engine/experiment/program.h"

namespace warpdial {

Json programJson(const Program& program);
/// The program comes back isolated. No text of the file ever becomes a compiler option but a macro's name and value.
Program readProgram(const Field& field);

std::string readBase64(const Field& field);
std::string readSource(const Field& field);

}  // namespace warpdial
