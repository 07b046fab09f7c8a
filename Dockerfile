# The `probbook` command, for a machine that has no sandbox of its own. See docs/installing.md.
FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libseccomp2 python3-venv
COPY . /root/probbook
RUN PIP_NO_CACHE_DIR=1 python3 -I /root/probbook/booktools/install.py \
    --frozen --extras neural,grade /opt/probbook
# Only root can pass through /root, whatever permissions a folder from the host seems to have.
WORKDIR /root/course
ENTRYPOINT ["/opt/probbook/bin/probbook"]
