# shellcheck shell=bash
# Installs Harbor, which needs Python 3.12 or later, and the Compose plugin that it drives.

[ -x "$tools/harbor/bin/uv" ] || micromamba create -q -y -p "$tools/harbor" -c conda-forge python=3.13 uv
"$tools/harbor/bin/uv" pip install -q -p "$tools/harbor/bin/python" harbor==0.26.0
export HARBOR_PYTHON=$tools/harbor/bin/python

[ -x "$tools/compose/bin/docker-compose" ] || micromamba create -q -y -p "$tools/compose" -c conda-forge docker-compose=5.5.1
export DOCKER_CONFIG=$tools/compose/config
mkdir -p "$DOCKER_CONFIG/cli-plugins"
ln -sf "$tools/compose/bin/docker-compose" "$DOCKER_CONFIG/cli-plugins/"
