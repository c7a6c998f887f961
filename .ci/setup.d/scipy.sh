# SciPy, which the statistics are held to.
"$tools/python/bin/pip" install -q scipy==1.17.1
export SCIPY_PYTHON=$tools/python/bin/python
