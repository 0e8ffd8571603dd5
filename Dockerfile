FROM python:3.14-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/countersign uv sync --frozen --no-dev --extra heic --no-editable --no-cache

FROM python:3.14-slim
COPY --from=build /opt/countersign /opt/countersign
RUN useradd --system --uid 10001 countersign && install -d -m 0700 -o countersign /data /var/cache/countersign
ENV PATH=/opt/countersign/bin:$PATH \
    COUNTERSIGN_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/var/cache/countersign/numba \
    MPLCONFIGDIR=/var/cache/countersign/matplotlib
USER countersign
# Compile the kernels now, so that a start takes seconds. Numba compiles them again on another kind of processor.
RUN countersign warm-up
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=180s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz', timeout=4)"]
ENTRYPOINT ["countersign"]
CMD ["serve", "--host", "0.0.0.0"]
