# docker compose up -d --scale worker=4
# Settings go in a .env file beside this one. See docs/deploying.md.
name: mapmill

x-mapmill: &mapmill
  build:
    context: .
    args:
      WITH_CHROMIUM: ${WITH_CHROMIUM:-false}
  init: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://mapmill@postgres/mapmill
    # Outside the URL, a password needs no escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:-mapmill}
    REDIS_URL: redis://redis
    MAPMILL_HOST: 0.0.0.0
    MAPMILL_PORT: 3000
    # Not published: only the stack's own network reaches it.
    MAPMILL_METRICS_HOST: 0.0.0.0
    MAPMILL_METRICS_PORT: 9464

x-server: &server
  <<: *mapmill
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - "fetch('http://127.0.0.1:9464/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"
    interval: 10s
    timeout: 5s
    start_period: 30s
  logging:
    driver: local

services:
  postgres:
    # A newer major version cannot open the data that existing installations have in the volume.
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: mapmill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-mapmill}
    command: [postgres, -c, max_connections=300]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the Unix socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mapmill]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    # Persistence is disabled: workers refill the queue from Postgres.
    command: [redis-server, --maxmemory-policy, noeviction, --save, '']
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

  migrate:
    <<: *mapmill
    command: [migrate]
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *server
    command: [api]
    ports:
      - ${MAPMILL_PUBLISH:-127.0.0.1:3000}:3000

  worker:
    <<: *server
    command: [worker]
    networks: [default, browser]
    deploy:
      replicas: 2

  # Optional. In .env: COMPOSE_PROFILES=browser and MAPMILL_BROWSER_ENDPOINT=http://chrome:9222
  chrome:
    profiles: [browser]
    # This image forwards the debugging port, which Chromium itself opens only on loopback.
    image: chromedp/headless-shell:stable
    restart: unless-stopped
    init: true
    user: nobody
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    shm_size: 1gb
    # It runs untrusted scripts, so it shares a network with the workers only.
    networks: [browser]

networks:
  browser:

volumes:
  postgres:
