# Serves the model that is mounted at /model; see docs/how-to/serving.md.
# UNTESTED: this file has never been built.
FROM python:3.13-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir . \
    && useradd --create-home --uid 1000 ownwords \
    && install -d -o ownwords /cache

USER 1000
# Kernels are compiled for the processor that runs them, so not while the image is built.
ENV NUMBA_CACHE_DIR=/cache/kernels OWNWORDS_CACHE=/cache/ownwords
EXPOSE 8000
HEALTHCHECK --start-period=120s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["ownwords", "serve", "--host", "0.0.0.0"]
CMD ["/model"]
