# Adds S3 storage, on SeaweedFS: docker compose -f compose.yaml -f compose.s3.yaml up
# It has never been started; see docs/cluster.md.
x-credentials: &credentials
  AWS_ACCESS_KEY_ID: ${KITH_S3_KEY:?choose an access key for the storage}
  AWS_SECRET_ACCESS_KEY: ${KITH_S3_SECRET:?choose a secret for the storage}

x-client: &client
  <<: *credentials
  AWS_ENDPOINT_URL: http://storage:8333
  AWS_REGION: us-east-1

services:
  storage:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -dir=/data, -ip=127.0.0.1, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0, -master.telemetry=false]
    environment: *credentials
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["storage:/data"]

  server:
    command: [serve, /archive, "s3://archive", --host, 0.0.0.0, --log, json]
    environment: *client

  worker:
    environment: *client

volumes:
  storage:
