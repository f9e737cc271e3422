# Temporal on PostgreSQL, its Web UI, and an optional fleet worker. See docs/server.md.
name: ralph-temporal

services:
  postgres:
    image: postgres:16.10
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:-temporal}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the first start runs a temporary server on the Unix socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]
      interval: 2s
      retries: 60

  # Makes the databases, or brings them up to this version.
  schema:
    image: &admin-tools temporalio/admin-tools:1.31.0
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *password
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        prepare() {
          sql="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$sql create
          $$sql setup-schema -v 0.0
          $$sql update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        prepare temporal temporal
        prepare temporal_visibility visibility

  temporal:
    image: temporalio/server:1.31.0
    restart: unless-stopped
    depends_on:
      schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: &dynamic-config /etc/temporal/dynamic-config.yaml
    configs:
      - { source: dynamic-config, target: *dynamic-config }
    ports:
      - 127.0.0.1:7233:7233
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 2s
      retries: 60

  # Keeps finished runs for a year, and registers the attributes that they can be searched by.
  namespace:
    image: *admin-tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        prepare() {
          temporal operator namespace describe --namespace default > /dev/null 2>&1 ||
            temporal operator namespace create --namespace default --retention 8760h
          for name in RalphRepository RalphBranch RalphState; do
            temporal operator search-attribute create --namespace default --name "$$name" --type Keyword || return
          done
        }
        # The server opens its port a moment before it answers, and takes another to learn of a new namespace.
        for _ in $$(seq 60); do prepare && exit; sleep 1; done
        exit 1

  ui:
    image: temporalio/ui:2.49.1
    restart: unless-stopped
    depends_on:
      namespace: { condition: service_completed_successfully }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports:
      - 127.0.0.1:8233:8080

  worker:
    profiles: [worker]
    build: .
    restart: on-failure:5
    depends_on:
      namespace: { condition: service_completed_successfully }
    command: [worker, --repo, '${RALPH_REPO:-}', --lanes, '${RALPH_LANES:-1}']
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # Passed on from your shell, if set.
      ANTHROPIC_API_KEY:
      CLAUDE_CODE_OAUTH_TOKEN:
    volumes:
      - worker:/home/node
    # Agents leave orphans, which something has to reap.
    init: true
    # SIGTERM lets a running attempt finish, which may take its whole time limit.
    stop_grace_period: 35m

configs:
  dynamic-config:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 2000 }]
      history.timerProcessorMaxPollRPS: [{ value: 2000 }]
      system.enableActivityEagerExecution: [{ value: true }]
      frontend.httpAllowedHosts: [{ value: [none.invalid] }]

volumes:
  postgres:
  worker:
