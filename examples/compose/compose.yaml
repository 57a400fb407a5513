# In this folder of a checkout:
#   openssl rand -hex 24 >password.txt
#   docker compose up --wait
# User 999 has to be able to read password.txt.
services:
  cache:
    build: ../..
    image: ebb
    command: --maxmemory 256mb --maxmemory-policy allkeys-lru --appendonly yes
    environment:
      EBB_PASSWORD_FILE: /run/secrets/password
    secrets:
      - password
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - data:/data
    mem_limit: 512m
    # Ebb saves when it is stopped, and by default is killed after 10 seconds.
    stop_grace_period: 2m
    restart: unless-stopped

secrets:
  password:
    file: password.txt

volumes:
  data:
