# The two secrets have no default: docs/operations.md shows how to make the .env file.
x-countersign: &countersign
  build: .
  restart: unless-stopped
  stop_grace_period: 40s
  read_only: true
  tmpfs: [/tmp]  # A batch file passes through here unencrypted, so it is memory.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    database:
      condition: service_healthy
  env_file: .env  # Any COUNTERSIGN_ setting.
  environment:
    COUNTERSIGN_DATABASE_URL: ${COUNTERSIGN_DATABASE_URL:-postgresql://countersign@database/countersign}
    PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    COUNTERSIGN_ENCRYPTION_KEY: ${COUNTERSIGN_ENCRYPTION_KEY:?set COUNTERSIGN_ENCRYPTION_KEY in .env}
    COUNTERSIGN_SERVER_RUNS_JOBS: ${COUNTERSIGN_SERVER_RUNS_JOBS:-false}

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image first runs a temporary server on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, countersign]
      interval: 5s
      retries: 20

  service:
    <<: *countersign
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *countersign
    command: [worker]
    healthcheck:
      disable: true  # It listens on no port. The `jobs` queue depth in /metrics shows whether it keeps up.

volumes:
  database:
