# One project beside the official Neo4j image. See docs/neo4j.md.
name: layercrawl

services:
  layercrawl:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    init: true
    user: "${PROJECT_USER:-0}"
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      LAYERCRAWL_NEO4J_URI: bolt://neo4j:7687
      LAYERCRAWL_NEO4J_PASSWORD: "${NEO4J_PASSWORD:?Put NEO4J_PASSWORD=... (8 or more characters) in docker/.env}"
    volumes:
      - "${PROJECT:-./project}:/project"

  neo4j:
    image: neo4j:5.26.30-community
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?Put NEO4J_PASSWORD=... (8 or more characters) in docker/.env}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none';
        object-src 'none'; frame-ancestors 'none'; connect-src 'self' ws://127.0.0.1:* ws://localhost:*
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    volumes:
      - graph:/data
    healthcheck:
      test: ["CMD-SHELL", "cypher-shell -u neo4j -p \"$${NEO4J_AUTH#neo4j/}\" 'RETURN 1'"]
      interval: 10s
      timeout: 20s
      retries: 30

volumes:
  graph:
