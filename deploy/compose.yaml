# A broker, a server and workers on one machine. In this folder:
#
#   (umask 077; echo "PANGA_PASSWORD=$(openssl rand -hex 24)" > .env)
#   docker compose up --detach --scale worker=3

x-panga: &panga
  image: ${PANGA_IMAGE:-panga}
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  depends_on:
    broker:
      condition: service_healthy
  healthcheck:
    test:
      - CMD
      - bash
      - -c
      - exec 3<> /dev/tcp/127.0.0.1/$$HTTP_PORT && printf 'GET /health HTTP/1.1\r\n\r\n' >&3 && grep -q '^HTTP/1.1 200' <&3
    interval: 10s
  # As the first process, Panga would miss a SIGTERM in its first moments.
  init: true
  restart: unless-stopped

services:
  broker:
    image: ${PANGA_BROKER_IMAGE:-rabbitmq:4}
    hostname: broker
    environment:
      RABBITMQ_DEFAULT_USER: panga
      RABBITMQ_DEFAULT_PASS: ${PANGA_PASSWORD:?set it to letters and digits in deploy/.env}
    ports:
      - 127.0.0.1:${PANGA_PORT:-5672}:5672
    healthcheck:
      test: [CMD, bash, -c, "< /dev/tcp/127.0.0.1/5672"]
      interval: 5s
      start_period: 2m
    restart: unless-stopped

  server:
    <<: *panga
    command: [serve, --data=/data, "--listen=0.0.0.0:9470"]
    environment:
      PANGA_BROKER: &broker amqp://panga:${PANGA_PASSWORD:?set it to letters and digits in deploy/.env}@broker
      # Whoever has the broker's password can fetch all that the dashboard shows.
      PANGA_DASHBOARD_TOKEN: ${PANGA_PASSWORD}
      HTTP_PORT: 9470
    ports:
      - 127.0.0.1:${PANGA_DASHBOARD_PORT:-9470}:9470
    volumes:
      - runs:/data

  worker:
    <<: *panga
    command: [worker, "--slots=${PANGA_SLOTS:-1}", "--metrics=0.0.0.0:9464"]
    environment:
      PANGA_BROKER: *broker
      HTTP_PORT: 9464
    # A worker finishes its jobs on SIGTERM. Those that it cannot finish in time go to others.
    stop_grace_period: 5m

volumes:
  runs:
