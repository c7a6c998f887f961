FROM python:3.11-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl jq \
    && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir 'fastapi>=0.115' 'uvicorn>=0.30' 'pydantic>=2' 'pyyaml>=6' 'openai>=1' 'httpx>=0.27' \
    'pypdf>=4' 'requests>=2.28' 'trafilatura>=1.8'
# The base image has no compiled standard library, which every service would compile again as it starts.
RUN python -m compileall -q -x 'site-packages|lib2to3|/test/' "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
