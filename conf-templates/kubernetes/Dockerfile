# Adds Multirail to a Spark image that is based on Debian or Ubuntu. In the unpacked tarball:
#
#   docker build -f conf-templates/kubernetes/Dockerfile --build-arg SPARK_IMAGE=... -t spark-multirail .
ARG SPARK_IMAGE
FROM ${SPARK_IMAGE}

USER root
# Only RDMA rails need these.
RUN apt-get update && apt-get install -y --no-install-recommends libibverbs1 librdmacm1 ibverbs-providers \
    && rm -rf /var/lib/apt/lists/*
COPY lib/multirail-spark-*.jar /opt/spark/jars/
COPY lib/multirail-cli-*.jar lib/multirail-benchmarks-*.jar /opt/multirail/lib/
COPY bin/multirail /opt/multirail/bin/
USER 185
