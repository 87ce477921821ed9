# docs/deployment.md says what to put in .env, and how to put a TLS proxy in front.
name: evalhub

x-evalhub: &evalhub
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    DATABASE_URL: postgresql://evalhub:${POSTGRES_PASSWORD:?}@postgres/evalhub
    EVALHUB_BROKER_URL: redis://redis/0
    EVALHUB_SECRET_KEY: ${EVALHUB_SECRET_KEY:?}
    EVALHUB_URL: ${EVALHUB_URL:?}
    EVALHUB_EMAIL_URL: ${EVALHUB_EMAIL_URL:-}
    EVALHUB_EMAIL_FROM: ${EVALHUB_EMAIL_FROM:-}
    EVALHUB_CONFIG: /config/config.toml
  volumes:
    - files:/files
    - ./config:/config:ro
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD, evalhub, health]
    interval: 60s
    start_period: 60s

services:
  web:
    <<: *evalhub
    command: [evalhub, serve, --only, web, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8000/healthz')"]
      interval: 15s
      start_period: 60s

  worker:
    <<: *evalhub
    command: [evalhub, serve, --only, worker, --workers, "2"]

  beat:
    <<: *evalhub
    command: [evalhub, serve, --only, beat]
    deploy: {replicas: 1}

  postgres:
    image: postgres:18
    restart: unless-stopped
    # Each worker has a few connections, and each engine's run one.
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_USER: evalhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      # By TCP, since the server that first sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host, localhost, --username, evalhub]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    # Jobs are rows in the database, so the broker has nothing to keep.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  database:
  files:
