#!/usr/bin/env bash
# notebook_test.sh BUILD_FOLDER        Exits with 77 where scripts/test has not installed its Python.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
python=$1/python/notebook/bin/python
[[ -x $python ]] || exit 77
PATH=$1/bin:$PATH PYTHONPATH=$root/app/python PYTHONDONTWRITEBYTECODE=1 exec "$python" -m unittest discover "$root/tests/python"
