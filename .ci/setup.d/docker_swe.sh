# shellcheck shell=bash
# Builds the image of the SWE records that the tests use.

docker build -q -t xingyaoww/sweb.eval.x86_64.demo_s_calc-1 -t xingyaoww/sweb.eval.x86_64.demo_s_calc-2 tasks/swe/testdata/image >/dev/null

# SWE-bench's own grading, which needs only one of that package's dependencies.
export SWEBENCH_PYTHON=$tools/swebench/bin/python
[ -x "$SWEBENCH_PYTHON" ] || python3 -m venv "$tools/swebench"
"$SWEBENCH_PYTHON" -m pip install -q --no-deps swebench==5.0.2 unidiff==1.0.1
