#include "tests/programs/exec.h"
