# One machine: the server, Postgres, Prometheus and Grafana. Secrets come from deploy/.env; docs/runbook.md makes one.
name: turnwise

services:
  turnwise:
    build: ..
    restart: unless-stopped
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 30s
    depends_on:
      postgres: { condition: service_healthy }
    # The public URL, and the secrets of vendors and webhooks. See server.env.example.
    env_file:
      - { path: server.env, required: false }
    environment:
      DATABASE_URL: postgres://turnwise@postgres/turnwise
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
      TURNWISE_FRONTEND_KEYS: ${TURNWISE_FRONTEND_KEYS:?set it in deploy/.env}
      TURNWISE_ADMIN_KEYS: ${TURNWISE_ADMIN_KEYS:?set it in deploy/.env}
      TURNWISE_DOMAINS: /domains
    volumes:
      - ${DOMAINS:-../config/domains}:/domains:ro
    ports: ["127.0.0.1:8080:8080"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: turnwise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    healthcheck:
      # Over TCP, which stays closed while the image sets up a new database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=turnwise]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data

  prometheus:
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:11.6.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in deploy/.env}
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

volumes:
  postgres:
  prometheus:
  grafana:
