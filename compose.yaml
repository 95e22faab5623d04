# Kith's server, which also coordinates indexing, with workers, Valkey and three OpenSearch nodes on one host.
# It has never been started; see docs/cluster.md. Only Kith's port is published.
name: kith

x-kith: &kith
  build: .
  init: true
  restart: unless-stopped

x-queue: &queue
  KITH_QUEUE: redis://valkey:6379
  KITH_QUEUE_PASSWORD: ${KITH_QUEUE_PASSWORD:?choose a password for the queue}

x-search: &search
  image: opensearchproject/opensearch:3.5.0
  restart: unless-stopped
  networks: [search]
  environment:
    - cluster.name=kith
    - discovery.seed_hosts=search-1,search-2,search-3
    - cluster.initial_cluster_manager_nodes=search-1,search-2,search-3
    - OPENSEARCH_JAVA_OPTS=-Xms1g -Xmx1g
    # Only Kith's server is on their network. Nodes on several hosts need the security plugin.
    - DISABLE_INSTALL_DEMO_CONFIG=true
    - DISABLE_SECURITY_PLUGIN=true
  ulimits:
    nofile: 65536
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=4s"]
    interval: 10s
    start_period: 3m

services:
  server:
    <<: *kith
    command: [serve, /archive, --host, 0.0.0.0, --log, json]
    environment:
      <<: *queue
      KITH_SEARCH_URL: http://search-1:9200,http://search-2:9200,http://search-3:9200
      KITH_TOKEN: ${KITH_TOKEN:?choose a token of 16 or more letters and digits}
    networks: [default, search]
    ports: ["127.0.0.1:5484:5484"]
    volumes:
      - catalog:/catalog
      - models:/models
      - ${KITH_ARCHIVE:?name the folder of pictures}:/archive
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:5484/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    depends_on:
      valkey: { condition: service_healthy }
      search-1: { condition: service_healthy }
      search-2: { condition: service_healthy }
      search-3: { condition: service_healthy }

  worker:
    <<: *kith
    command: [worker, --cores, "${KITH_WORKER_CORES:-1}"]
    environment: *queue
    volumes:
      - models:/models
      - ${KITH_ARCHIVE}:/archive:ro
    deploy:
      replicas: ${KITH_WORKERS:-2}
    depends_on:
      valkey: { condition: service_healthy }

  valkey:
    image: valkey/valkey:9.1.0
    restart: unless-stopped
    # It stores nothing, since the coordinator sends again whatever a restart loses.
    command: [valkey-server, --save, "", --maxmemory-policy, noeviction, --requirepass, "${KITH_QUEUE_PASSWORD}"]
    healthcheck:
      test: [CMD-SHELL, "valkey-cli ping | grep -q NOAUTH"]
      interval: 5s

  search-1:
    <<: *search
    hostname: search-1
    volumes: ["search-1:/usr/share/opensearch/data"]
  search-2:
    <<: *search
    hostname: search-2
    volumes: ["search-2:/usr/share/opensearch/data"]
  search-3:
    <<: *search
    hostname: search-3
    volumes: ["search-3:/usr/share/opensearch/data"]

networks:
  search:
    internal: true

volumes:
  catalog:
  models:
  search-1:
  search-2:
  search-3:
