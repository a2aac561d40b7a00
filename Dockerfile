FROM python:3.14-slim

ENV PYTHONUNBUFFERED=1 BLOOMWHEEL_HOME=/data
WORKDIR /srv/bloomwheel
COPY constraints.txt .
RUN pip install --no-cache-dir --requirement constraints.txt
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt ".[server]" \
    && useradd --uid 10001 --create-home bloomwheel \
    && install --directory --owner bloomwheel /data

USER 10001
VOLUME /data
EXPOSE 8050
HEALTHCHECK --start-period=60s \
    CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8050/healthz', timeout=5)"]
CMD ["gunicorn", "--bind", "0.0.0.0:8050", "--no-control-socket", "app:server"]
