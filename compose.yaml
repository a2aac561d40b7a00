# Set POSTGRES_PASSWORD (letters and digits) in the environment or in a .env file.
x-bloomwheel: &bloomwheel
  build: .
  restart: unless-stopped
  environment:
    BLOOMWHEEL_DATABASE_URL: postgresql://bloomwheel:${POSTGRES_PASSWORD:?choose a password}@database/bloomwheel
    BLOOMWHEEL_REDIS_URL: redis://redis:6379/0
    BLOOMWHEEL_RUN_WORKER: "false"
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

volumes:
  database:
