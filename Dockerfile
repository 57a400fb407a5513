# BUILD_IMAGE has Maven and a JDK 25 at JAVA_HOME. BASE_IMAGE is Debian or Ubuntu.
ARG BUILD_IMAGE=docker.io/library/maven:3-eclipse-temurin-25
ARG BASE_IMAGE=docker.io/library/debian:bookworm-slim

FROM $BUILD_IMAGE AS build
WORKDIR /source
COPY . .
RUN mvn -B -q -Dquick -Dmaven.test.skip=true package -pl ebb-dist -am \
    && ebb-dist/build-linux \
    && mkdir /opt/ebb \
    && tar -xzf ebb-dist/target/ebb-*-linux-*.tar.gz -C /opt/ebb --strip-components=1 \
    && cp -r ebb-dist/src/image /opt/ebb/image \
    && chmod -R a+rX /opt/ebb/image

FROM $BASE_IMAGE
# The user has the number of Redis's, so that its volumes can be taken over.
RUN groupadd --system --gid 999 ebb \
    && useradd --system --uid 999 --gid ebb --home-dir /data --shell /usr/sbin/nologin ebb \
    && install -d -o ebb -g ebb /data \
    && apt-get update -qq \
    && apt-get install -qq --yes --no-install-recommends redis-tools \
    && rm -rf /var/lib/apt/lists/* \
    && ln -s /opt/ebb/bin/ebb-server /opt/ebb/bin/ebb-bench /usr/local/bin \
    && ln -s /opt/ebb/image/ebb-entrypoint /opt/ebb/image/ebb-health /usr/local/bin \
    && ln -s /opt/ebb/image/ebb-entrypoint /usr/local/bin/redis-server
COPY --from=build /opt/ebb /opt/ebb

USER 999:999
WORKDIR /data
VOLUME /data
EXPOSE 6379
HEALTHCHECK --interval=5s --timeout=5s --start-period=5m CMD ["ebb-health"]
ENTRYPOINT ["ebb-entrypoint"]
CMD ["ebb-server"]
