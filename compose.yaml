# HOTBOARD_TIME_ZONE=Asia/Seoul POSTGRES_PASSWORD=… docker compose up
services:
  hotboard:
    build: .
    restart: unless-stopped
    ports:
      - 127.0.0.1:3000:3000
    environment:
      # A container's own zone is UTC, and a site's zone is fixed by its first visit.
      HOTBOARD_TIME_ZONE: ${HOTBOARD_TIME_ZONE:?name the zone of your hours and days, such as Asia/Seoul}
      # Each of these is passed on from .env or the shell, if it is set there.
      HOTBOARD_PUBLIC_URL:
      HOTBOARD_SITE_NAME:
      HOTBOARD_PUBLIC:
      HOTBOARD_ALLOWED_ORIGINS:
      HOTBOARD_TRUSTED_PROXIES:
      HOTBOARD_STAFF_RANGES:
      HOTBOARD_ADDRESS_LIMIT:
      HOTBOARD_REPEAT_WINDOW:
      HOTBOARD_COOKIELESS:
      HOTBOARD_DISCOVER:
      HOTBOARD_FEED:
      HOTBOARD_KEY_PREFIX:
      HOTBOARD_ALLOW_VOLATILE_REDIS:
      HOTBOARD_LOG:
      HOTBOARD_LOG_FORMAT:
      DATABASE_URL: postgres://hotboard@postgres/hotboard
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for Postgres}
      REDIS_URL: redis://redis
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, --shared_buffers=256MB, --max_wal_size=2GB]
    shm_size: 512mb
    environment:
      POSTGRES_USER: hotboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for Postgres}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hotboard]
      interval: 2s
      retries: 30

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
  redis:
