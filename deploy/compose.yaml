# Journey with Postgres, Redis, and Caddy for TLS. It reads `.env` in this folder: see docs/hosting/containers.md.
name: journey

services:
  journey:
    build:
      context: ..
      dockerfile: deploy/Containerfile
      args:
        EXTRAS: ${EXTRAS:-s3}
    command: [serve, --host, 0.0.0.0, --workers, "${WORKERS:-2}"]
    env_file: .env
    environment:
      JOURNEY_URL: https://${DOMAIN:?Set DOMAIN in deploy/.env}
      DATABASE_URL: postgresql://journey:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}@postgres/journey
      REDIS_URL: redis://redis
      # Caddy's address is somewhere in these. That is safe only while this service publishes no port.
      JOURNEY_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,fc00::/7
    volumes:
      - data:/data
    networks: [front, back]
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started
    init: true
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: journey
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [back]
    shm_size: 256mb
    healthcheck:
      # By TCP, because the server that the image runs while it sets up answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, journey]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  redis:
    image: redis:8
    command: [redis-server, --save, ""]
    networks: [back]
    restart: unless-stopped

  caddy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN}
      UPSTREAM: journey:8000
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [front]
    restart: unless-stopped

networks:
  front:
  back:
    internal: true

volumes:
  data:
  postgres:
  certificates:
