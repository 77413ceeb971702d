# Any Debian-like image with Python 3.11 or later and its venv module will do.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
RUN python3 -m venv /opt/judge-monitor
WORKDIR /src
COPY requirements.txt ./
RUN /opt/judge-monitor/bin/pip install -r requirements.txt
COPY pyproject.toml README.md ./
COPY monitor monitor
COPY docs/runbooks.md docs/mending.md docs/
# For Claude on Bedrock or Vertex: --build-arg EXTRAS=postgres,bedrock
ARG EXTRAS=postgres
RUN /opt/judge-monitor/bin/pip install -r requirements.txt ".[${EXTRAS}]"

FROM ${BASE}
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin monitor \
    && install -d -o monitor -g monitor -m 700 /var/lib/judge-monitor
COPY --from=build /opt/judge-monitor /opt/judge-monitor
# The environment wins over config.toml, so a config written for a laptop works here as it is.
# With a fixed threshold, glibc gives back the large arrays of a traffic analysis once it ends.
ENV PATH=/opt/judge-monitor/bin:$PATH \
    MALLOC_MMAP_THRESHOLD_=1048576 \
    JUDGE_MONITOR_HOST=0.0.0.0 \
    JUDGE_MONITOR_PORT=8750 \
    JUDGE_MONITOR_DATA_DIR=/var/lib/judge-monitor
# Mount the folder that holds config.toml here. Only the volume and /tmp are ever written to.
WORKDIR /etc/judge-monitor
VOLUME /var/lib/judge-monitor
USER 10001:10001
EXPOSE 8750
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s CMD ["python", "-I", "-c", "\
import http.client, os; \
daemon = http.client.HTTPConnection('127.0.0.1', int(os.environ['JUDGE_MONITOR_PORT'])); \
daemon.request('GET', '/healthz'); \
raise SystemExit(daemon.getresponse().status != 200)"]
ENTRYPOINT ["judge-monitor"]
CMD ["serve"]
