# Every setting in .env reaches the app. It must hold POSTGRES_PASSWORD (letters and digits) and
# BLOOMWHEEL_TIME_ZONE, since a container's own clock is in UTC.
x-bloomwheel: &bloomwheel
  build: .
  restart: unless-stopped
  env_file: [{ path: .env, required: false }]
  environment:
    BLOOMWHEEL_HOME: /data
    BLOOMWHEEL_DATABASE_URL: postgresql://bloomwheel:${POSTGRES_PASSWORD:?choose a password}@database/bloomwheel
    BLOOMWHEEL_REDIS_URL: redis://redis:6379/0
    BLOOMWHEEL_RUN_WORKER: "false"
    BLOOMWHEEL_TIME_ZONE: ${BLOOMWHEEL_TIME_ZONE:?give the lake's time zone, such as America/Chicago}
  # It holds the backup that is made before an upgrade.
  volumes: ["home:/data"]
  depends_on:
    database: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *bloomwheel
    ports: ["127.0.0.1:8050:8050"]
  worker:
    <<: *bloomwheel
    command: ["bloomwheel", "worker"]
    healthcheck: { disable: true }
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: bloomwheel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "bloomwheel"]
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped

# A proxy on the host reaches the app from this gateway, which BLOOMWHEEL_TRUSTED_PROXIES can name.
networks:
  default:
    ipam:
      config: [{ subnet: 172.30.51.0/24, gateway: 172.30.51.1 }]

volumes:
  database:
  home:
