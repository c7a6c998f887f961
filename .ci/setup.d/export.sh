# shellcheck shell=bash
# Installs Arrow's reader beside Harbor, which docker_harbor.sh has installed.

"$tools/harbor/bin/uv" pip install -q -p "$HARBOR_PYTHON" pyarrow==27.0.0
