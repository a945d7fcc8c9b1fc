FROM python:3.13-slim

COPY pyproject.toml README.md LICENSE /source/
COPY layercrawl /source/layercrawl
COPY cypher /source/cypher
RUN pip install --no-cache-dir /source

# Used only without LAYERCRAWL_NEO4J_URI, when layercrawl runs a Neo4j itself. Any user can write here.
ENV LAYERCRAWL_CACHE=/tmp/layercrawl
WORKDIR /project
ENTRYPOINT ["layercrawl"]
CMD ["--help"]
