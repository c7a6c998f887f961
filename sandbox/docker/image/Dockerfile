# The image of tasks that name none: the commands that the wazero sandbox has.
FROM debian:bookworm-slim
RUN set -- bc binutils bsdextrautils bzip2 curl file gawk gettext-base jq less patch sqlite3 tree tzdata unzip xxd zip; \
    dpkg -s "$@" >/dev/null 2>&1 || { apt-get update && apt-get install -y --no-install-recommends "$@" && rm -r /var/lib/apt/lists/*; }
ENV LANG=C.UTF-8 TZ=UTC USER=root SHELL=/bin/bash
