# A repository with a bug, and with its fix on a later branch, as some published images have.
FROM debian:bookworm-slim
WORKDIR /testbed
ENV GIT_AUTHOR_NAME=Demo GIT_AUTHOR_EMAIL=demo@example.com GIT_COMMITTER_NAME=Demo GIT_COMMITTER_EMAIL=demo@example.com
RUN git init -q -b main && mkdir tests && touch conftest.py && echo __pycache__ >.gitignore \
 && printf 'def mean(xs):\n    return sum(xs) // len(xs)\n\n\ndef total(xs):\n    return sum(xs)\n' >calc.py \
 && printf 'from calc import mean, total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n' >tests/test_calc.py \
 && git add . && git commit -qm Start && git tag start \
 && git checkout -qb later && sed -i 's|//|/|' calc.py && git commit -qam 'Divide exactly' && git tag v2 && git checkout -q main \
 && echo built >build.log
