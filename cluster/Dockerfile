# docker build -f cluster/Dockerfile -t endorsum .
# PyTorch's wheel brings the CUDA libraries, so the same image serves CPU and GPU nodes.
FROM python:3.11-slim-bookworm

# Triton calls a C compiler. KubeRay's probes use wget, and Ray's cluster launcher rsync and ssh.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev openssh-client rsync wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 ray

COPY pyproject.toml README.md /src/
COPY endorsum /src/endorsum
RUN pip install --no-cache-dir /src boto3 && rm -rf /src

USER 1000
WORKDIR /home/ray
ENV RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY jobs jobs
# With the default models in the image, no node needs the model hub.
RUN python -c "from endorsum.config import Settings; from endorsum.bart.hub import find_model; \
[find_model(name) for name in Settings().models().values()]"
